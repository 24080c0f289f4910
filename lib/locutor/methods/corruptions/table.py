"""Simulated damage to a signal, for test conditions and for augmenting training speech."""

from locutor.methods.corruptions.distortions import Clip, ImpulseResponse, Quantise, Reverb, Speed
from locutor.methods.corruptions.noises import Babble, Coloured, Pink, Recorded, White
from locutor.methods.corruptions.telephony import Coded, Microphone, Telephone
from locutor.methods.step import Corruption

CORRUPTIONS: dict[str, type[Corruption]] = {
    "white": White,
    "pink": Pink,
    "coloured": Coloured,
    "babble": Babble,
    "recorded": Recorded,
    "reverb": Reverb,
    "impulse-response": ImpulseResponse,
    "handset": Microphone,
    "telephone": Telephone,
    "codec": Coded,
    "clip": Clip,
    "quantise": Quantise,
    "speed": Speed,
}

"""Simulated damage to a signal, for test conditions and for augmenting training speech."""

from locutor.system.step import Corruption
from locutor.system.steps.distortions import Clip, ImpulseResponse, Quantise, Reverb, Speed
from locutor.system.steps.noises import Babble, Coloured, Pink, Recorded, White
from locutor.system.steps.telephony import Coded, Microphone, Telephone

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

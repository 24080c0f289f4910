"""From a corpus's utterance to the observation that a chain starts from."""

from locutor.arrays import Array
from locutor.errors import Refusal
from locutor.features.silence import without_silence
from locutor.files import signature
from locutor.io import audio
from locutor.io.utterance import Utterance
from locutor.methods.facts import Facts, labelled, recording

CHANGED = "the audio has changed since the corpus was checked. Start again."


def load_audio(utterance: Utterance, facts: set[str]) -> Facts:
    """An utterance's labels, and its audio if the facts call for it."""
    labels = {**utterance.labels, **{key: getattr(utterance, key) for key in ("id", "speaker", "session", "sex")}}
    if not facts & {"samples", "channels"}:
        return labelled(labels)
    if "channels" in facts:
        channels, rate = audio.read_channels(utterance.path)
        if utterance.signature and utterance.signature != signature(utterance.path):
            raise Refusal(f"{utterance.path}: {CHANGED}")
        segment = slice(round(utterance.start * rate), utterance.end and round(utterance.end * rate))
        return observation_of(channels[segment], rate) | labelled(labels)
    samples, rate = audio.read(utterance)
    if utterance.digest and utterance.digest != audio.samples_digest(samples):
        raise Refusal(f"{utterance.path}: {CHANGED}")
    return observation_of(samples, rate) | labelled(labels)


def observation_of(signal: Array, rate: int) -> Facts:
    """Of (samples,), or of (samples, channels) from several microphones. Silence is cut before any step sees it."""
    signal = without_silence(signal, rate)
    return recording(signal, rate) if signal.ndim == 1 else recording(signal[:, 0], rate) | {"channels": signal}

"""Training on arrays that a test has made."""

from dataclasses import replace

import soundfile

import locutor
from locutor.corpus.protocol.split import all_trials
from locutor.io.utterance import Utterance


def trained_on(folder, observations, settings):
    """A system whose background is the observations, each written to a file."""
    background = []
    for number, each in enumerate(observations):
        samples, rate, name = each["samples"], each["rate"], each["label:id"] or f"u{number}"
        soundfile.write(path := folder / f"{name}.wav", samples, rate, "FLOAT")
        background.append(Utterance(name, str(path), each["label:speaker"], rate=rate, seconds=len(samples) / rate))
    models = {name: [replace(background[0], id=name, speaker=name)] for name in ("x", "y")}
    tests = [replace(background[0], id="test", speaker="x")]
    return locutor.train(locutor.Speech(background, models, tests, all_trials(models, tests), "arrays", ()), settings)

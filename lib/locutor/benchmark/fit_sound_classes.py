"""Fit the classifier of the speech check, on a corpus's background speakers and on synthetic sounds.

    python -m locutor.benchmark.fit_sound_classes LIBRISPEECH

No recorded noise, music or microphone is used, so all of those are left to measure it with.
"""

import csv
import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import soxr
from numpy.random import Generator

from locutor.arrays import Array
from locutor.benchmark import sounds
from locutor.benchmark.sounds import MAKERS, log_uniform, unit
from locutor.channel.codecs import transcode
from locutor.channel.distortion import clipped, convolved, room_response
from locutor.channel.filtering import curve_hz, filtered, ripple_db
from locutor.channel.level import active_power, block_powers, from_db
from locutor.channel.noise import at_snr, coloured, excerpt
from locutor.corpus.sample import voices
from locutor.features.sound_classes import CLASSES, WEIGHTS, WINDOW, SoundClassifier
from locutor.features.speech_cues import HOP, RATE, power_spectra, speech_cues
from locutor.files import write_text
from locutor.io.audio import read_file
from locutor.seeds import generator

CLIPS, SLOW_CLIPS = 48000, 12000
EPOCHS, BATCH = 60, 128
TRAITS, HIDDEN = 48, 24
LEARNING_RATE, DECAY = 0.01, 0.02
SHARES = (0.49, 0.01, 0.025, 0.03, 0.02, 0.06, 0.025, 0.17, 0.1, 0.07)  # of the clips, by class
LEAST_ACTIVE = 14  # frames of speech that make a window an example of it
UNCLASSED = -1  # a window with less speech than that, which teaches only which frames are active
GRAIN = 240  # samples: 30 ms
AUDIBLE_DB = 25  # below the active level, down to which a frame of clean speech is active


@dataclass(frozen=True)
class Examples:
    cues: Array  # (windows, WINDOW, cues)
    present: Array  # (windows, WINDOW) false beyond the end of a short clip
    active: Array  # (windows, WINDOW)
    classes: Array  # (windows,)


def background_speech(folder: Path) -> list[Array]:
    with (folder / "manifest.tsv").open(encoding="utf-8") as manifest:
        rows = [row for row in csv.DictReader(manifest, delimiter="\t") if row["role"] == "background"]
    return [unit(soxr.resample(*read_file(folder / row["path"]), RATE)) for row in rows]


def slowed(samples: Array, factor: float) -> Array:
    """Longer by `factor` at the same pitch: grains are overlapped, each moved to where it best continues the last."""
    half, window = GRAIN // 2, np.hanning(GRAIN + 1)[:-1]
    places = np.arange(0, len(samples) - 3 * GRAIN, half / factor).astype(int)
    slow, start = np.zeros((len(places) + 1) * half, np.float32), 0
    for number, place in enumerate(places):
        start = place + np.correlate(samples[place:][: GRAIN + half], samples[start + half :][:GRAIN]).argmax()
        slow[number * half :][:GRAIN] += window * samples[start:][:GRAIN]
    return slow


def draw_slow_examples(speech: Sequence[Array], clips: int, rng: Generator) -> Examples:
    """Audiobooks are read fluently. Learners, children and people who dictate draw their vowels out."""
    return draw_examples([slowed(each, rng.uniform(1.3, 2.3)) for each in speech[::3]], clips, rng)


def joined(*parts: Examples) -> Examples:
    return Examples(*(np.concatenate(each) for each in zip(*(vars(part).values() for part in parts), strict=True)))


def draw_examples(speech: Sequence[Array], clips: int, rng: Generator) -> Examples:
    windows = [window for _ in range(clips) for window in _windows(speech, rng)]
    return Examples(*map(np.array, zip(*windows, strict=True)))


def _windows(speech: Sequence[Array], rng: Generator) -> Iterator[tuple[Array, Array, Array, int]]:
    kind = rng.choice(len(CLASSES), p=SHARES)
    length = HOP * int(rng.choice([int(rng.integers(40, WINDOW)), WINDOW, 2 * WINDOW, 3 * WINDOW]))
    source = _voice(speech, length, rng) if kind == 0 else _sound(CLASSES[kind], speech, length, rng)
    if rng.random() < (0.4 if kind == 0 else 0.15) and length > HOP * WINDOW:
        source = _shortened(source, rng)
    active = block_powers(source, HOP) > active_power(source, RATE) / from_db(AUDIBLE_DB)
    cues = speech_cues(power_spectra(_recorded(source, kind == 0, speech, rng)))
    for start in range(0, len(cues), WINDOW):
        own, padding = slice(start, start + WINDOW), max(start + WINDOW - len(cues), 0)
        label = UNCLASSED if kind == 0 and active[own].sum() < LEAST_ACTIVE else kind
        if kind == 0 or active[own].any():
            padded = np.pad(cues[own], ((0, padding), (0, 0))).astype(np.float16)
            yield padded, np.arange(WINDOW) < WINDOW - padding, np.pad(active[own], (0, padding)), label


def _shortened(source: Array, rng: Generator) -> Array:
    """The sound around its loudest moment, with silence in place of the rest."""
    kept = log_uniform(rng, 0.15, 1.5) * RATE
    start = np.abs(source).argmax() - kept * rng.uniform(0.2, 0.8)
    return source * (np.abs(np.arange(len(source)) - start - kept / 2) < kept / 2)


def _voice(speech: Sequence[Array], length: int, rng: Generator) -> Array:
    """Real speech, played faster or slower for the sake of other voices, or one of the sample's synthetic voices."""
    if rng.random() < 0.05:
        voice, room = voices.draw_voice(rng, "fm"[rng.integers(2)]), voices.draw_room(rng)
        return soxr.resample(voices.speak(rng, voice, room, length / RATE + 0.02), voices.RATE, RATE)[:length]
    speed = rng.choice([1, log_uniform(rng, 0.72, 1.4)])
    part = excerpt(speech[int(rng.integers(len(speech)))], int(length * speed) + 8, rng)
    return soxr.resample(part, RATE * speed, RATE, "LQ")[:length]


def _sound(kind: str, speech: Sequence[Array], length: int, rng: Generator) -> Array:
    if kind != "crowd":
        return MAKERS[kind](length, RATE, rng)
    room = room_response(RATE, rng.uniform(0.25, 0.9), rng.uniform(-10, 3), rng)
    speed, talkers = rng.uniform(0.85, 1.3), round(log_uniform(rng, 3, 14))
    babble = soxr.resample(_babble(speech, int((length + RATE) * speed), talkers, rng), RATE * speed, RATE, "LQ")
    crowd = unit(convolved(babble, room)[-length:])
    clatter, rumble = unit(sounds.clicks(length, RATE, rng)), unit(filtered(coloured(length, RATE, rng), _low(rng)))
    return filtered(crowd, _low(rng)) + rng.uniform(0, 0.4) * clatter + rng.uniform(0, 0.7) * rumble


def _low(rng: Generator) -> Array:
    """The power gains of distance and soft furnishings, which take away the upper band."""
    return 1 / (1 + (curve_hz(RATE) / log_uniform(rng, 400, 6000)) ** 2)


def _babble(speech: Sequence[Array], length: int, talkers: int, rng: Generator) -> Array:
    return np.sum([excerpt(speech[each], length, rng) for each in rng.integers(len(speech), size=talkers)], axis=0)


def _recorded(source: Array, spoken: bool, speech: Sequence[Array], rng: Generator) -> Array:
    """The sound in a random room and noise, through a random microphone and line."""
    heard, length = source, len(source)
    if rng.random() < 0.3:
        heard = convolved(heard, room_response(RATE, rng.uniform(0.15, 1.1), rng.uniform(-8, 10), rng))
    if rng.random() < 0.35:
        heard = filtered(heard, _microphone(rng))
    if rng.random() < 0.65:
        kind = rng.choice(["steady"] * 5 + ["babble", "babble", "crowd", "noise", "hum", "tone", "clicks", "music"])
        if kind == "steady":
            noise = coloured(length, RATE, rng) if rng.random() < 0.65 else rng.standard_normal(length)
        elif kind == "babble" and spoken:
            noise = _babble(speech, length, int(rng.integers(3, 9)), rng)
        else:
            noise = _sound("noise" if kind == "babble" else kind, speech, length, rng)
        heard = heard + at_snr(noise, heard, RATE, (10 if kind == "music" else 3) + 35 * rng.random() ** 2)
    if rng.random() < 0.2:
        heard = filtered(heard, _microphone(rng))
    if rng.random() < 0.08:
        heard = clipped(heard, RATE, rng.uniform(-6, 8))
    heard = (unit(heard) * 0.05).astype(np.float32)
    return transcode(heard, "gsm" if rng.random() < 0.5 else "a-law") if rng.random() < 0.1 else heard


def _microphone(rng: Generator) -> Array:
    hz = curve_hz(RATE)
    shape_db = rng.uniform(-4, 5) * np.log2(np.maximum(hz, 100) / 1000)
    shape_db += ripple_db(hz, tuple(rng.normal(0, 2, 8)), tuple(rng.uniform(0, 2 * np.pi, 8)))
    edges = (1 + (log_uniform(rng, 60, 600) / hz) ** 6) * (1 + (hz / log_uniform(rng, 2000, 6000)) ** 16)
    return 10 ** (shape_db / 10) / edges


def fit(examples: Examples, rng: Generator, epochs: int = EPOCHS) -> SoundClassifier:
    """Minimise the cross-entropy by Adam (Kingma and Ba 2015), with weight decay and a falling learning rate."""
    some = examples.cues[:4000][examples.present[:4000]].astype(np.float32)
    mean, deviation = some.mean(axis=0), some.std(axis=0)
    shapes = (len(mean), TRAITS), (TRAITS, 1), (TRAITS, HIDDEN), (HIDDEN, len(CLASSES))
    weights = [rng.normal(0, rows**-0.5, (rows + 1, columns)).astype(np.float32) for rows, columns in shapes]
    means, squares = [np.zeros_like(each) for each in weights], [np.zeros_like(each) for each in weights]
    model, count, cues = SoundClassifier(*weights), len(examples.classes), examples.cues.astype(np.float32)
    cues -= mean
    cues /= deviation
    order = np.concatenate([rng.permutation(count) for _ in range(epochs)])
    batches = order[: len(order) // BATCH * BATCH].reshape(-1, BATCH)
    for step, batch in enumerate(batches, 1):
        chosen = Examples(cues[batch], examples.present[batch], examples.active[batch], examples.classes[batch])
        rate = LEARNING_RATE * (1 - step / len(batches)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for weight, slope, first, second in zip(weights, gradients(model, chosen), means, squares, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            weight -= rate * (first / (np.sqrt(second) + 1e-8) + DECAY * weight)
    scaled = model.to_traits[:-1] / deviation[:, None]
    return replace(model, to_traits=np.vstack([scaled, model.to_traits[-1] - mean @ scaled]))


def gradients(model: SoundClassifier, batch: Examples) -> list[Array]:
    """Of the summed cross-entropies of the windows' classes, and of the mean one of each speech window's frames."""
    shares = (batch.present / batch.present.sum(axis=1, keepdims=True)).astype(batch.cues.dtype)  # (windows, frames)
    traits = model.traits(batch.cues)
    pooled = (shares[:, None] @ traits)[:, 0]
    hidden = model.hidden(pooled)
    by_logit = np.exp(model.log_posteriors(pooled))
    by_logit[np.arange(len(pooled)), batch.classes] -= 1
    by_logit[batch.classes == UNCLASSED] = 0
    by_hidden = by_logit @ model.to_classes[:-1].T * (hidden > 0)
    by_activity = (0.5 + 0.5 * np.tanh(model.activity(traits) / 2) - batch.active) * shares
    by_activity *= np.isin(batch.classes, (0, UNCLASSED))[:, None]
    outer = np.stack(np.broadcast_arrays(by_hidden @ model.to_hidden[:-1].T, model.to_activity[:-1, 0]), axis=1)
    by_trait = np.stack([shares, by_activity], axis=2) @ outer * (traits > 0)
    layers = (batch.cues, by_trait), (traits, by_activity[..., None]), (pooled, by_hidden), (hidden, by_logit)
    flat = [(given.reshape(-1, given.shape[-1]), slope.reshape(-1, slope.shape[-1])) for given, slope in layers]
    return [np.vstack([given.T @ slope, slope.sum(axis=0)]) for given, slope in flat]


def save(model: SoundClassifier) -> None:
    def lines(weights: Array) -> str:
        return ",\n".join(json.dumps(row) for row in weights.astype(float).round(4).tolist())

    layers = ",\n".join(f'"{name}": [\n{lines(weights)}\n]' for name, weights in asdict(model).items())
    write_text(WEIGHTS, f"{{\n{layers}\n}}\n")


def main(folder: str) -> None:
    speech = background_speech(Path(folder))
    examples = joined(
        draw_examples(speech, CLIPS, generator("sound classes", "examples")),
        draw_slow_examples(speech, SLOW_CLIPS, generator("sound classes", "slow")),
    )
    save(fit(examples, generator("sound classes", "fit")))
    print(f"Fitted on {len(examples.classes)} windows, and wrote {WEIGHTS}")


if __name__ == "__main__":
    main(*sys.argv[1:])

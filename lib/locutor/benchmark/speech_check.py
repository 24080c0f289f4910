"""Measure the speech check and the bandwidth: how much speech is refused, and how much of other sounds passes.

    python -m locutor.benchmark.speech_check NOISES MICROPHONES SPEECH [SPEECH ...]

A speech folder with a `manifest.tsv` gives the recordings whose role is not `background`, since the check was fitted
on those. Any other folder gives all its audio.
"""

import csv
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import soxr
from numpy.random import Generator

from locutor.arrays import Array
from locutor.benchmark.sounds import MAKERS, Maker, log_uniform, unit
from locutor.channel.bandwidth import TELEPHONE_TOP_HZ, bandwidth_hz
from locutor.channel.codecs import TELEPHONE_HZ, Codec
from locutor.channel.distortion import clipped, convolved, room_response
from locutor.channel.handset import Handset
from locutor.channel.noise import at_snr, coloured, excerpt
from locutor.channel.telephone import Call
from locutor.features.speech_check import check_speech
from locutor.io.audio import audio_files, read_channels
from locutor.seeds import generator

RATE = 16000
RECORDINGS, SOUNDS = 200, 150  # for each condition of each corpus, and of each kind of sound
Condition = Callable[[Array, Generator], Array]


@dataclass(frozen=True)
class Material:
    speech: Sequence[Array]
    noises: Sequence[Array]
    microphones: Sequence[Array]

    def conditions(self) -> dict[str, Condition]:
        """What happens to speech that should still pass."""
        return {
            "as recorded": lambda x, rng: x,
            "at -50 dBFS in 16 bits": lambda x, rng: rounded(unit(x) * 10 ** (-50 / 20)),
            "clipped at its active level": lambda x, rng: clipped(x, RATE, 0),
            "white noise, 5 dB": partial(noisy, white),
            "coloured noise, 5 dB": partial(noisy, coloured),
            "babble of six, 5 dB": partial(noisy, self.babble),
            "recorded noises, 5 dB": partial(noisy, self.noise),
            "hum, 5 dB": partial(noisy, MAKERS["hum"]),
            "tone, 5 dB": partial(noisy, MAKERS["tone"]),
            "telephone": partial(telephone, "a-law"),
            "GSM telephone": partial(telephone, "gsm"),
            "microphones": self.microphone,
            "microphones, recorded noises, 5 dB": lambda x, rng: noisy(self.noise, self.microphone(x, rng), rng),
            "reverberant, 0.8 s": lambda x, rng: convolved(x, room_response(RATE, 0.8, -3, rng)),
            "one second": lambda x, rng: loudest(x, 1),
            "the middle second, pauses and all": lambda x, rng: x[max(len(x) - RATE, 0) // 2 :][:RATE],
            "one second, telephone": lambda x, rng: telephone("a-law", loudest(x, 1), rng),
            "one second, white noise, 5 dB": lambda x, rng: noisy(white, loudest(x, 1), rng),
            "one second, recorded noises, 5 dB": lambda x, rng: noisy(self.noise, loudest(x, 1), rng),
            "one second amid room tone": lambda x, rng: padded(loudest(x, 1), 4, 30, rng),
        }

    def scraps(self) -> dict[str, Condition]:
        """What leaves too little of it."""
        return {
            "0.1 s amid silence": lambda x, rng: np.pad(loudest(x, 0.1), RATE),
            "0.3 s amid silence": lambda x, rng: np.pad(loudest(x, 0.3), RATE),
            "0.3 s amid noise": lambda x, rng: padded(loudest(x, 0.3), 1, 15, rng),
        }

    def babble(self, length: int, rate: int, rng: Generator) -> Array:
        talkers = rng.choice(len(self.speech), 6)
        return np.sum([unit(excerpt(self.speech[each], length, rng)) for each in talkers], axis=0)

    def noise(self, length: int, rate: int, rng: Generator) -> Array:
        return excerpt(self.noises[int(rng.integers(len(self.noises)))], length, rng)

    def microphone(self, samples: Array, rng: Generator) -> Array:
        return convolved(samples, self.microphones[int(rng.integers(len(self.microphones)))])


def white(length: int, rate: int, rng: Generator) -> Array:
    return rng.standard_normal(length, np.float32)


def noisy(make: Maker, samples: Array, rng: Generator, snr_db: float = 5) -> Array:
    return samples + at_snr(make(len(samples), RATE, rng), samples, RATE, snr_db)


def rounded(samples: Array) -> Array:
    return np.rint(samples * 32768) / 32768


def telephone(codec: Codec, samples: Array, rng: Generator) -> Array:
    """A simulated call, saved at `RATE`."""
    call = Call(Handset.draw(rng), rng.uniform(20, 40), 0, rng.uniform(0, 6), rng.uniform(30, 45), codec)
    received, _ = call.transmit(soxr.resample(samples, RATE, TELEPHONE_HZ), TELEPHONE_HZ, rng)
    return rounded(soxr.resample(received, TELEPHONE_HZ, RATE))


def loudest(samples: Array, seconds: float) -> Array:
    """The stretch with the greatest mean amplitude, so that it is speech and not a pause."""
    length, running = min(round(seconds * RATE), len(samples) - 1), np.cumsum(np.abs(samples), dtype=float)
    return samples[(running[length:] - running[:-length]).argmax() :][:length]


def padded(samples: Array, seconds: int, snr_db: float, rng: Generator) -> Array:
    longer = np.pad(samples, seconds * RATE)
    return longer + at_snr(coloured(len(longer), RATE, rng), samples, RATE, snr_db)


def load(path: Path) -> Array:
    channels, rate = read_channels(path)
    return soxr.resample(channels.mean(axis=1), rate, RATE)


def held_out(folder: Path) -> list[Array]:
    paths = audio_files(folder)
    if (folder / "manifest.tsv").exists():
        with (folder / "manifest.tsv").open(encoding="utf-8") as manifest:
            rows = csv.DictReader(manifest, delimiter="\t")
            paths = [folder / row["path"] for row in rows if row.get("role") != "background"]
    return [load(paths[each]) for each in generator("sample").permutation(len(paths))[:RECORDINGS]]


def passed(recordings: Iterable[Array]) -> Array:
    return np.array([not check_speech(each, RATE).fault for each in recordings])


def share(found: Array) -> str:
    return f"{np.count_nonzero(found)} of {len(found)}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: object) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def under(name: str, condition: Condition, speech: Sequence[Array]) -> Iterable[Array]:
    rng = generator("speech check", name)
    return (condition(each, rng) for each in speech)


def report_speech(corpora: dict[str, Material]) -> None:
    header("speech refused", *corpora)
    for name in next(iter(corpora.values())).conditions():
        row(name, *(share(~passed(under(name, each.conditions()[name], each.speech))) for each in corpora.values()))
    header("too little speech passed", *corpora)
    for name in next(iter(corpora.values())).scraps():
        row(name, *(share(passed(under(name, each.scraps()[name], each.speech))) for each in corpora.values()))


def report_sounds(noises: dict[str, Array]) -> None:
    def cut(noise: Array, length: int, rate: int, rng: Generator) -> Array:
        return excerpt(noise, length, rng)

    def passes(name: str, make: Maker, count: int, shortest: float, longest: float) -> str:
        rng = generator("speech check", name, longest)
        lengths = (round(log_uniform(rng, shortest, longest) * RATE) for _ in range(count))
        return share(passed(0.05 * unit(make(length, RATE, rng)) for length in lengths))

    header("other sounds passed", "1 to 3 s", "3 to 30 s")
    makers: dict[str, Maker] = {f"synthetic {name}": make for name, make in MAKERS.items()}
    for name, make in (makers | {name: partial(cut, each) for name, each in noises.items()}).items():
        row(name, passes(name, make, SOUNDS, 1, 3), passes(name, make, SOUNDS // 5, 3, 30))


def report_bandwidth(corpora: dict[str, Material]) -> None:
    def spread(name: str, condition: Condition, speech: Sequence[Array]) -> str:
        found = np.array([bandwidth_hz(each, RATE) for each in under(name, condition, speech)])
        return f"{share(found < TELEPHONE_TOP_HZ)}; {np.median(found):.0f}"

    header("bandwidth under 4,500 Hz; median in Hz", *corpora)
    usual = next(iter(corpora.values())).conditions()
    chosen = {name: usual[name] for name in ("as recorded", "one second", "white noise, 5 dB", "telephone")}
    chosen["telephone, then hiss at 30 dB"] = lambda x, rng: noisy(white, telephone("a-law", x, rng), rng, 30)
    for name, condition in chosen.items():
        row(name, *(spread(name, condition, each.speech) for each in corpora.values()))


def report_microphones(microphones: dict[str, Array], speech: Sequence[Array]) -> None:
    header("microphone, if its median is under 7,000 Hz", "median bandwidth in Hz", "under 4,500 Hz")
    for name, response in microphones.items():
        found = np.array([bandwidth_hz(rounded(convolved(each, response)), RATE) for each in speech[:15]])
        if np.median(found) < 7000:
            row(name, f"{np.median(found):.0f}", share(found < TELEPHONE_TOP_HZ))


def report_speed(speech: Sequence[Array]) -> None:
    print()
    for measure in (check_speech, bandwidth_hz):
        start = time.process_time()
        for each in speech:
            measure(each, RATE)
        print(f"{measure.__name__}: {sum(map(len, speech)) / RATE / (time.process_time() - start):.0f} times real time")


def main(noise_folder: str, microphone_folder: str, *speech_folders: str) -> None:
    noises, microphones = (
        {path.stem: load(path) for path in audio_files(folder)} for folder in (noise_folder, microphone_folder)
    )
    shared = list(noises.values()), list(microphones.values())
    corpora = {Path(each).name: Material(held_out(Path(each)), *shared) for each in speech_folders}
    print("# The speech check and the bandwidth\n\nNoises, rooms and channels are added by simulation.")
    print("`docs/decisions.md` has the command, the method and the credits.")
    report_speech(corpora)
    report_sounds(noises)
    report_bandwidth(corpora)
    report_microphones(microphones, next(iter(corpora.values())).speech)
    report_speed(next(iter(corpora.values())).speech)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])

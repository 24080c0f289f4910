"""What a corpus of VoxCeleb1's size costs: `python -m locutor.benchmark.voxceleb CORPUS`.

The mock has its folders, its numbers of files and trials, and seconds cut at random from CORPUS. It is right for
timing, and meaningless for accuracy. It and its cache take about 20 GB under TMPDIR.
"""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile

from locutor.benchmark.scale import timed
from locutor.corpus.speech import read_corpus
from locutor.io.audio import read
from locutor.seeds import generator

PARTS = {"dev": (1211, 148_642), "test": (40, 4874)}  # speakers and files
O_TRIALS, E_TRIALS = 37_611, 579_818
VIDEOS = 18  # of each speaker
FIRST_ID = 10_001


def write_mock(folder: Path, voices: Sequence[tuple[np.ndarray, int]]) -> None:
    rng, meta = generator("voxceleb mock"), ["VoxCeleb1 ID\tVGGFace1 ID\tGender\tNationality\tSet\n"]
    files: dict[str, list[list[str]]] = {part: [] for part in PARTS}
    for part, (speakers, count) in PARTS.items():
        for own in np.array_split(np.arange(count), speakers):
            number = len(meta) - 1
            speaker, (samples, rate) = f"id{FIRST_ID + number}", voices[number % len(voices)]
            meta.append(f"{speaker}\tMock_{number}\t{'mf'[number % 2]}\tUSA\t{part}\n")
            files[part].append([f"{speaker}/video{i % VIDEOS:06}/{i // VIDEOS + 1:05}.wav" for i in range(len(own))])
            for name in files[part][-1]:
                (path := folder / f"vox1_{part}_wav/wav" / name).parent.mkdir(parents=True, exist_ok=True)
                start = rng.integers(len(samples) - rate)
                soundfile.write(path, samples[start : start + rate] * rng.uniform(0.5, 1), rate)
    (folder / "vox1_meta.csv").write_text("".join(meta))
    write_trials(folder / "veri_test2.txt", files["test"], O_TRIALS)
    write_trials(folder / "list_test_all2.txt", files["dev"] + files["test"], E_TRIALS)


def write_trials(path: Path, speakers: Sequence[Sequence[str]], count: int) -> None:
    """As in the official lists, nearly every file is a model, and half of the trials are targets."""
    rng, lines = generator(path.name), dict[str, None]()
    models = [(number, name) for number, own in enumerate(speakers) for name in own]
    while len(lines) < count:
        number, model = models[rng.integers(len(models))]
        other = number if len(lines) % 2 else int(rng.integers(len(speakers)))
        if (test := speakers[other][int(rng.integers(len(speakers[other])))]) != model:
            lines[f"{int(other == number)} {model} {test}\n"] = None
    path.write_text("".join(lines))


def main(folder: Path, source: str) -> None:
    recordings = [each for each in read_corpus(source).background if each.seconds > 3]
    write_mock(folder / "vox1", [read(each) for each in recordings[:300]])
    run = "run", "--config", "corpus=vox1", "run=evaluate"
    timed(folder, f"the O list, {O_TRIALS:,} trials", *run)
    background = f"background={Path(source).resolve()}"
    timed(folder, f"the E list, {E_TRIALS:,} trials", *run, "trials=vox1/list_test_all2.txt", background)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])

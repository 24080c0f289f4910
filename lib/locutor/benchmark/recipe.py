"""The whole race: from audio to the EER of the GMM-UBM baseline, on two cores, with nothing cached."""

import csv
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import kaldiio
import numpy as np
import soundfile
import soxr

from locutor.arrays import Array
from locutor.benchmark.kaldi import MFCC, Kaldi
from locutor.benchmark.race import Contestant, Race
from locutor.benchmark.workload import RATE
from locutor.corpus.protocol.split import Split
from locutor.gmm.adaptation import adapt_means
from locutor.gmm.mixture import Mixture
from locutor.gmm.statistics import accumulate
from locutor.io.audio import read
from locutor.io.utterance import Utterance
from locutor.metrics.detection import eer
from locutor.pipeline.system import System

CORES = 2
# c0 becomes the log energy, which finds the speech and is then dropped.
FEATURES = f"""{MFCC} --use-energy=true scp:$part.scp ark:$part.raw
    compute-vad --vad-energy-threshold=5.5 --vad-energy-mean-scale=0.5 ark:$part.raw ark:$part.vad
    select-feats 1-12 ark:$part.raw ark:- | add-deltas --delta-order=1 ark:- ark:- |
        select-voiced-frames ark:- ark:$part.vad ark:$part.speech
    compute-cmvn-stats ark:$part.speech ark:$part.cmvn
    apply-cmvn --norm-vars=true ark:$part.cmvn ark:$part.speech ark:$part"""
# Kaldi grows its mixture over the first half of the iterations, so it gets twice our passes over the full mixture.
UBM = f"gmm-global-init-from-feats --num-threads={CORES} --num-frames=1000000 --num-gauss=%d --num-iters=%d"


def recipe_race(kaldi: Kaldi, utterances: Mapping[str, Utterance], split: Split) -> Race:
    """Both read the same WAV files, since Kaldi would start a decoder for each FLAC file."""
    enrolled = [each for own in split.models.values() for each in own]
    roles = {"background": split.background, "enrol": enrolled, "test": split.trials.tests.tolist()}
    names = _write_corpus(kaldi.folder, utterances, roles)
    theirs = KaldiRecipe(kaldi, names, split)
    ours = Contestant(lambda: _our_recipe(kaldi.folder))
    work = f"audio to EER, {len(names):,} files, {len(split.trials):,} trials, {CORES} cores"
    return Race("recipe", work, ours, {"Kaldi": Contestant(theirs.run, unclocked=theirs.unclocked)}, _excess, 0, CORES)


def _excess(ours: Array, theirs: Array) -> float:
    """How far the lower end of our interval lies above Kaldi's EER."""
    print(f"EER: ours {ours[0]:.2f} % ({ours[1]:.2f} to {ours[2]:.2f}), Kaldi's {theirs:.2f} %")
    return max(float(ours[1] - theirs), 0)


def _write_corpus(
    folder: Path, utterances: Mapping[str, Utterance], roles: Mapping[str, Sequence[str]]
) -> dict[str, str]:
    names = {
        each: f"r{number:06}" for number, each in enumerate(dict.fromkeys(x for ids in roles.values() for x in ids))
    }
    for each, name in names.items():
        soundfile.write(
            folder / f"{name}.wav", np.clip(soxr.resample(*read(utterances[each]), RATE), -1, 1), RATE, "PCM_16"
        )
    with (folder / "manifest.tsv").open("w", newline="", encoding="utf-8") as file:
        rows = [
            (f"{names[x]}.wav", utterances[x].speaker, utterances[x].session, utterances[x].sex, role)
            for role, ids in roles.items()
            for x in ids
        ]
        csv.writer(file, delimiter="\t").writerows([("path", "speaker", "session", "sex", "role"), *rows])
    for role, ids in roles.items():
        for half in range(CORES):
            (folder / f"{role}{half}.scp").write_text("".join(f"{names[x]} {names[x]}.wav\n" for x in ids[half::CORES]))
    return names


def _our_recipe(folder: Path) -> list[float]:
    shutil.rmtree(folder / "ours", ignore_errors=True)
    (folder / "ours").mkdir()
    command = [sys.executable, "-m", "locutor", "run", "-c", str(CORES), "--config", "corpus=../manifest.tsv"]
    subprocess.run([*command, "name=race", "run=[evaluate]"], cwd=folder / "ours", check=True, capture_output=True)
    with (folder / "ours/results/race/evaluate/metrics.tsv").open(encoding="utf-8") as file:
        row = next(csv.DictReader(file, delimiter="\t"))
    return [float(row[column]) for column in ("eer", "eer_low", "eer_high")]


class KaldiRecipe:
    def __init__(self, kaldi: Kaldi, names: Mapping[str, str], split: Split) -> None:
        self.kaldi, self.names, self.split = kaldi, names, split
        self.adapting_seconds = 0.0

    def unclocked(self) -> float:
        """Kaldi has no MAP program for these mixtures, so that step is left out of its time."""
        return self.adapting_seconds

    def run(self) -> float:
        kaldi, trials, ubm = self.kaldi, self.split.trials, System.parse().chosen("ubm")
        self._each(
            [f"for part in background{half} enrol{half} test{half}; do\n{FEATURES}\ndone" for half in range(CORES)]
        )
        kaldi.run(f"{UBM % (ubm.gaussians, 2 * ubm.iterations)} 'ark:cat background? |' ubm\ncat test? > test")
        start = time.perf_counter()
        wanted = self._adapt()
        self.adapting_seconds = time.perf_counter() - start
        self._each([f"gmm-gselect --n=10 ubm ark:test{half} ark:best{half}" for half in range(CORES)])
        likes = "gmm-global-get-frame-likes --average=true --gselect='ark:cat best? |'"
        self._each([f"{likes} {model} {tests} ark,t:{model}.likes" for model, tests in wanted.items()])
        scores = {model: kaldi.read_numbers(f"{model}.likes") for model in wanted}
        pairs = zip(trials.model_index, (self.names[test] for test in trials.tests[trials.test_index]), strict=True)
        ratios = np.array([scores[f"model{model}"][test] - scores["ubm"][test] for model, test in pairs])
        return 100 * eer(ratios[trials.target], ratios[~trials.target])

    def _each(self, scripts: Sequence[str]) -> None:
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(self.kaldi.run, scripts))

    def _adapt(self) -> dict[str, str]:
        """Write each model, and the tests of its trials alone."""
        kaldi, trials, ubm = self.kaldi, self.split.trials, self.kaldi.read_mixture("ubm")
        frames = {key: x for half in range(CORES) for key, x in kaldiio.load_ark(str(kaldi.folder / f"enrol{half}"))}
        kaldi.run("copy-feats ark:test ark,scp:test.ark,test.index")
        index, wanted = (kaldi.folder / "test.index").read_text().splitlines(keepends=True), {"ubm": "ark:test"}
        for number, ids in enumerate(self.split.models.values()):
            stats = accumulate(ubm, np.concatenate([frames[self.names[each]] for each in ids]))
            means = adapt_means(ubm, stats.counts, stats.sums, System.parse().chosen("scorer").relevance)
            kaldi.write_mixture(model := f"model{number}", Mixture(ubm.weights, means, ubm.variances))
            own = {self.names[test] for test in trials.tests[trials.test_index[trials.model_index == number]]}
            (kaldi.folder / f"{model}.scp").write_text("".join(line for line in index if line.split()[0] in own))
            wanted[model] = f"scp:{model}.scp"
        return wanted

"""The races that go from a list of trials to a result: scoring pairs of vectors, and evaluating scores."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import kaldiio
import numpy as np
import pyarrow as pa
from pyarrow import csv
from sklearn.metrics import roc_curve

from locutor.arrays import Array, take
from locutor.benchmark.kaldi import Kaldi
from locutor.benchmark.race import Contestant, Race, relative_error
from locutor.io.score_keys import read_scored
from locutor.io.score_tables import ScoreTable, write_score_table
from locutor.io.trial_lists import TrialList, read_trial_list
from locutor.io.vectors import read_vectors
from locutor.methods.scorers.vector import TwoCovariance
from locutor.metrics.detection import roc
from locutor.metrics.settings import MetricSettings
from locutor.pipeline.scoring import Scoring
from locutor.seeds import generator
from locutor.subspace.plda import train_plda

SPEAKERS, RECORDINGS, PAIRS = 1251, 145_160, 580_000  # as in VoxCeleb1's E list
DIMENSIONS = 192
MODELS, TESTS, TRIALS = 2000, 50_000, 10_000_000


def celebrity_ids(count: int) -> tuple[Array, Array]:
    """Ids in VoxCeleb's form, and their speakers' numbers."""
    speakers = np.arange(count) * SPEAKERS // count
    return np.array([f"id{10001 + s}/video{i // 8:06}/{i % 8 + 1:05}.wav" for i, s in enumerate(speakers)]), speakers


def write_lines(path: Path, *columns: Array) -> None:
    table = pa.table({str(number): column for number, column in enumerate(columns)})
    csv.write_csv(table, path, csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none"))


def vector_scoring(kaldi: Kaldi) -> Iterator[Race]:
    """Both sides get the same PLDA, and simulated vectors in one archive. Neither normalises their lengths.

    The library holds all the vectors at once. A stage streams its tests, and whitens a model anew for each trial.
    """
    rng, folder, (ids, speakers) = generator("benchmark"), kaldi.folder, celebrity_ids(RECORDINGS)
    voices = rng.standard_normal((SPEAKERS, DIMENSIONS), np.float32)
    vectors = (voices[speakers] + 2 * rng.standard_normal((RECORDINGS, DIMENSIONS), np.float32)) / DIMENSIONS**0.5
    kaldiio.save_ark(str(folder / "vectors.ark"), dict(zip(ids.tolist(), vectors, strict=True)))
    plda = train_plda(vectors[::5], speakers[::5], 0.1, 0.1)
    kaldi.write_plda("plda", plda)
    pairs = np.divmod(np.sort(rng.choice(RECORDINGS**2, PAIRS, replace=False)), RECORDINGS)
    write_lines(folder / "pairs", *(ids[side] for side in pairs))

    def scored_by(score: Callable[[Array, Array, TrialList], Array]) -> Contestant:
        def run() -> None:
            listed, table = read_trial_list(folder / "pairs"), read_vectors(folder / "vectors.ark")
            scores = score(table.take(listed.models), table.take(listed.tests), listed)
            write_score_table(folder / "our.scores", ScoreTable(scores[:, None], None, listed), ["score"])

        return Contestant(run, lambda _: written("our.scores"))

    def library(means: Array, tests: Array, listed: TrialList) -> Array:
        return plda.log_ratios(means, np.ones(len(means)), tests, listed.test_index, listed.model_index)

    def scorer(means: Array, tests: Array, listed: TrialList) -> Array:
        gather = partial(take, {"means": means, "counts": np.ones(len(means))})
        scoring = Scoring(TwoCovariance(length_norm=False), plda.arrays())
        return scoring.trials(gather, ({"vector": each} for each in tests), listed.model_index, listed.test_index)

    def written(name: str) -> Array:
        return np.loadtxt(folder / name, usecols=2, skiprows=int(name == "our.scores"))

    script = "ivector-plda-scoring --normalize-length=false plda ark:vectors.ark ark:vectors.ark pairs their.scores"
    peers = {"Kaldi": kaldi.contestant(script, lambda: written("their.scores"))}
    work = f"{PAIRS:,} pairs of {RECORDINGS:,} simulated vectors of {DIMENSIONS} numbers, by PLDA"
    yield Race("vector-scoring", f"{work}, in the library", scored_by(library), peers, relative_error, 1e-4)
    yield Race("vector-scoring-streamed", f"{work}, as a stage does", scored_by(scorer), peers, relative_error, 1e-4)


def write_scored_trials(folder: Path, count: int) -> None:
    """A file `key`, and a file `scores` with the same trials in another order. The scores are simulated."""
    rng, (tests, speakers) = generator("benchmark"), celebrity_ids(TESTS)
    owners = np.arange(MODELS) % SPEAKERS
    models = np.array([f"id{10001 + speaker}-model{number}" for number, speaker in enumerate(owners)], object)
    model, test = np.divmod(np.sort(rng.choice(MODELS * TESTS, count, replace=False)), TESTS)
    target, by_test, tests = owners[model] == speakers[test], np.argsort(test, kind="stable"), tests.astype(object)
    write_lines(folder / "key", models[model], tests[test], np.array(["nontarget", "target"], object)[1 * target])
    scores = (rng.standard_normal(count) + 3 * target).round(6)
    write_lines(folder / "scores", models[model[by_test]], tests[test[by_test]], scores[by_test])


def evaluation(folder: Path) -> Race:
    """pandas reads as it does by default, since its Arrow engine and its categories make the whole job slower."""
    import pandas as pd

    write_scored_trials(folder, TRIALS)
    settings = MetricSettings()

    def ours() -> tuple[float, float]:
        curve = roc(*read_scored(folder / "scores", folder / "key").classes())
        return curve.eer(), curve.costs(settings).min()

    def with_pandas() -> tuple[float, float]:
        scores, key = (
            pd.read_csv(folder / name, sep=" ", names=["model", "test", last])
            for name, last in (("scores", "score"), ("key", "label"))
        )
        joined = key.merge(scores, on=["model", "test"])
        alarms, hits, _ = roc_curve(joined["label"] == "target", joined["score"])
        costs = settings.miss_weight * (1 - hits) + settings.false_alarm_weight * alarms
        return float(np.interp(0, alarms + hits - 1, alarms)), costs.min()

    peers = {"pandas and scikit-learn": Contestant(with_pandas)}
    return Race("eval", "ten million simulated trials, scores and key", Contestant(ours), peers, relative_error, 1e-4)

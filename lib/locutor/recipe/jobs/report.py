"""One experiment's metrics, tables and figures."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from locutor.errors import Refusal
from locutor.methods.facts import Observation
from locutor.metrics.settings import MetricSettings
from locutor.metrics.trials import Trials
from locutor.pipeline.audio_input import load_audio
from locutor.pipeline.chain import Link, prune, source_facts
from locutor.recipe.collecting import labels_in, trials_in
from locutor.recipe.presentation import Presentation
from locutor.recipe.store import Spec, load, read_json, unpack
from locutor.recipe.views import chain_of, utterances_in
from locutor.report.experiment import write_experiment
from locutor.report.row import Context, Row


def run(spec: Spec, threads: int) -> None:
    final = load(spec["scores"])
    rows = [_row(row, record, final.arrays["scores"]) for row, record in zip(spec["rows"], final.record, strict=True)]
    caveats = (caveat for stage in spec["stages"] for caveat in read_json(f"{stage}/done.json")["caveats"])
    notes = [*spec["context"]["notes"], *sorted(set(caveats))]
    notes += [f"{row.condition}: {TOO_FEW}" for row in rows if not _measurable(row)]
    context = Context(**{**spec["context"], "notes": list(dict.fromkeys(notes))})
    if not (rows := list(filter(_measurable, rows))):
        raise Refusal(TOO_FEW)
    presentation, metrics = Presentation(**spec["presentation"]), MetricSettings(**spec["metrics"])
    write_experiment(
        Path(spec["folder"]), presentation, rows, metrics, replace(context, simulated=frozenset(context.simulated))
    )


TOO_FEW = "the chosen tests leave no target or no non-target trials, so these rows are left out."


def _measurable(row: Row) -> bool:
    return bool(row.trials.target.any() and not row.trials.target.all())


def _row(spec: Spec, record: Spec, all_scores: np.ndarray) -> Row:
    trials, scores = _pooled(tuple(spec["trials"])), all_scores[record["start"] : record["end"]]
    labels = labels_in(spec["tests"])
    for selector in map(unpack, spec["keep_tests"]):
        keep = selector.choose(labels, labels)[0][trials.test_index]
        trials, scores = trials.subset(keep), scores[keep]
    return Row(
        **spec["row"],
        trials=trials,
        scores=scores,
        test_labels=labels,
        cohorts=record["cohorts"],
        observe=partial(_observe, spec["front_end"], spec["utterances"]),
    )


@lru_cache(maxsize=4)
def _pooled(files: tuple[str, ...]) -> Trials:
    return Trials.pooled([trials_in(file) for file in files])


def _observe(
    front_end: Sequence[Spec], lists: Sequence[str], ids: Sequence[str], facts: Iterable[str]
) -> Iterator[Observation]:
    wanted = set(facts)
    links = prune([Link(link["place"], unpack(link)) for link in front_end], wanted)
    chain = chain_of([link for link in front_end if link["place"] in dict(links)])
    utterances = {each.id: each for path in lists for each in utterances_in(path)}
    return chain.run((load_audio(utterances[each], source_facts(links, wanted)) for each in ids), wanted)

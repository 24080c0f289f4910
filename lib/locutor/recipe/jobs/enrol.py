"""Make the models of one shard of speakers."""

from collections.abc import Iterator
from itertools import islice

from locutor.methods.facts import Observation, labels_of, model_labels
from locutor.pipeline.scoring import enrol_all
from locutor.recipe.store import Output, Spec, read_arrays
from locutor.recipe.views import View, chain_of


def run(spec: Spec, threads: int) -> Output:
    groups, scorer = read_arrays(spec["rows"]), chain_of(spec["scorer"])
    copies = [View(view).read(groups["rows"]) for view in spec["views"]]
    labels = []

    def speakers() -> Iterator[list[Observation]]:
        for size in groups["sizes"]:
            utterances = [each for copy in copies for each in islice(copy, size)]
            labels.append(model_labels(list(map(labels_of, utterances))))
            yield utterances

    return Output(enrol_all(*scorer.ending(), speakers()), labels)

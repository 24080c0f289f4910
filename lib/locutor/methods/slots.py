"""The order of a system's steps, and the methods that each slot accepts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from locutor.errors import Refusal, unknown
from locutor.methods import (
    calibrations,
    cohorts,
    enhancers,
    features,
    masks,
    normalisers,
    projections,
    repairs,
    signal_filters,
    spectra,
    trackers,
    transforms,
    ubm,
    vectors,
    vts,
)
from locutor.methods import norms as score_norms
from locutor.methods.corruptions import table as corruptions
from locutor.methods.scorers import adapted as adapted_scorers
from locutor.methods.scorers import channel as channel_scorers
from locutor.methods.scorers import factor as factor_scorers
from locutor.methods.scorers import gmm as gmm_scorers
from locutor.methods.scorers import masked as masked_scorers
from locutor.methods.scorers import noise as noise_scorers
from locutor.methods.scorers import vector as vector_scorers
from locutor.methods.step import Step
from locutor.options import Options
from locutor.pipeline.chain import Link


@dataclass(frozen=True)
class Slot:
    name: str
    about: str
    methods: Mapping[str, type[Options]]
    default: str | None = None
    many: bool = False  # it takes a list of methods, applied in order

    def parse(self, given: Any, where: str) -> tuple[Any, ...]:
        """The options of each method in `given`: none, a name, `{method: name, option: value}`, or a list of those."""
        entries = [] if is_none(given) else given if isinstance(given, list | tuple) else [given]
        if len(entries) > 1 and not self.many:
            raise Refusal(f"{where}: this takes one method, not a list of {len(entries)}.")
        return tuple(self._parse_one(entry, where) for entry in entries)

    def dump(self, options: Options) -> dict[str, Any]:
        """The inverse of `parse`, with every option spelt out."""
        return {"method": self.method_of(options), **options.model_dump(mode="json")}

    def method_of(self, options: Options) -> str:
        return next(name for name, method in self.methods.items() if method is type(options))

    def _parse_one(self, entry: Any, where: str) -> Options:
        options = dict(entry) if isinstance(entry, Mapping) else {"method": entry}
        method = options.pop("method", self.default)
        if method is None:
            raise Refusal(f"{where}: name a `method`. Choose from: {', '.join(self.methods)}.")
        if not isinstance(method, str) or method not in self.methods:
            raise Refusal(f"{where}: {unknown('method', method, self.methods)}")
        return self.methods[method].parse(options, where)


def method_name(link: Link) -> str:
    slot = FAMILIES.get(link.slot)
    return slot.method_of(link.step) if slot else link.place


def is_none(given: Any) -> bool:
    return given is None or given == "none"


SCORERS: dict[str, type[Step]] = {
    **gmm_scorers.SCORERS,
    **adapted_scorers.SCORERS,
    **masked_scorers.SCORERS,
    **noise_scorers.SCORERS,
    **channel_scorers.SCORERS,
    **factor_scorers.SCORERS,
    **vector_scorers.SCORERS,
}

# Slots, and between them the fixed steps that derive one fact from others. A step whose facts nobody needs is not run.
CHAIN: tuple[Slot | tuple[str, Step], ...] = (
    Slot("signal", "noise reduction in the time domain", signal_filters.SIGNAL_FILTERS),
    Slot("spectrum", "short-time analysis", spectra.SPECTRA, "hamming"),
    Slot("vad", "speech detection", spectra.DETECTORS, "energy"),
    Slot("noise", "noise estimate, for the methods that need one", trackers.TRACKERS, "martin"),
    Slot("enhance", "noise reduction in the spectrum", enhancers.ENHANCERS),
    Slot("filterbank", "frequency bands", spectra.FILTERBANKS, "mel"),
    ("noisy-bands", spectra.NoisyBands.model_construct()),
    ("noise-bands", spectra.NoiseBands.model_construct()),
    ("oracle-bands", spectra.OracleBands.model_construct()),
    Slot("mask", "which bands of which frames are reliable", masks.MASKS),
    Slot("repair", "estimates of the clean band energies", {**repairs.REPAIRS, **vts.REPAIRS}),
    Slot("features", "feature vectors", features.FEATURES, "cepstra"),
    Slot("filter", "filtering of each coefficient over time", features.FILTERS),
    Slot("deltas", "dynamic features", features.DELTAS, "regression"),
    ("noise-model", noise_scorers.NoiseModel.model_construct()),
    ("select", spectra.DropPauses.model_construct()),
    Slot("normalise", "normalisation of an utterance's frames", normalisers.NORMALISERS, "cmvn", many=True),
    Slot("transform", "learnt transforms of the frames", transforms.TRANSFORMS, many=True),
    Slot("ubm", "universal background model", ubm.UBMS, "em"),
    ("statistics", ubm.BaumWelch.model_construct()),
    Slot("vector", "one vector for each utterance", vectors.VECTORS),
    Slot("project", "compensation of the vectors", projections.PROJECTIONS, many=True),
    Slot("scorer", "speaker models and their scores", SCORERS, "map"),
)

SCORE_SLOTS = (
    Slot("norm", "score normalisation", score_norms.NORMS),
    Slot("cohort", "choice of the normalisation's impostors", cohorts.COHORTS, "all", many=True),
    Slot("calibration", "scores as log-likelihood ratios", calibrations.CALIBRATIONS),
)

SLOTS = {slot.name: slot for slot in (*CHAIN, *SCORE_SLOTS) if isinstance(slot, Slot)}
CORRUPTION = Slot("corruption", "simulated damage, in a condition or in `augment`", corruptions.CORRUPTIONS, many=True)
FAMILIES = {**SLOTS, CORRUPTION.name: CORRUPTION}

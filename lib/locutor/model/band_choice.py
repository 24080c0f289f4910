"""Each enrolment and trial goes to the widest of a system's bands that its recordings really fill."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from locutor.arrays import Array
from locutor.channel.codecs import TELEPHONE_HZ
from locutor.model.band import Band
from locutor.model.recordings import Heard
from locutor.model.speakers import BandModels, Speakers

MEASURES = ("speech_seconds", "estimated_snr_db")


@dataclass(frozen=True)
class ScoredRecording:
    """One recording against some speakers."""

    name: str
    fault: str = ""  # why it was refused, in which case it has no figures
    raw: Array = field(default_factory=lambda: np.empty(0))  # (speakers,)
    llr: Array = field(default_factory=lambda: np.empty(0))  # NaN without a calibration
    bands: Array = field(default_factory=lambda: np.empty(0))  # the index of the band that scored each speaker
    speech_seconds: float | None = None
    snr_db: float | None = None

    def order(self) -> Array:
        """The speakers, best first. Where ratios stand at their bound, the raw score decides."""
        return np.lexsort((-self.raw, -np.nan_to_num(self.llr)))


def widest_band(bands: Sequence[Band], heard: Heard) -> int:
    """The index of the first band that the recording fills, or else the number of bands."""
    for index, band in enumerate(bands):
        needed_hz = band.needed_hz(has_fallback=index + 1 < len(bands))
        if heard.bandwidth_hz >= needed_hz and heard.observation.get("rate", band.rate) >= band.rate:
            return index
    return len(bands)


def too_narrow(band: Band, heard: Heard) -> str:
    rate = heard.observation["rate"]
    lack = f"has no speech above {heard.bandwidth_hz:.0f} Hz, and the system relies on the band up to {band.top_hz:.0f}"
    if rate < band.rate:
        lack = f"is sampled at {rate} Hz, and the system works at {band.rate}"
    remedy = "Give a recording of telephone quality or better."
    if band.rate > TELEPHONE_HZ:
        remedy = "For telephone speech, export a system with `telephone_twin: true`, as the default one has."
    return f"{heard.name}: it {lack} Hz. {remedy}"


def enrol_in_bands(bands: Sequence[Band], heard: Mapping[str, Sequence[Heard]]) -> tuple[BandModels, ...]:
    """Each band enrols a speaker on those of their recordings that fill it, if any do."""
    enrolled = []
    for index, band in enumerate(bands):
        filling = {name: [x.observation for x in own if widest_band(bands, x) <= index] for name, own in heard.items()}
        named = {
            name: [{**each, "label:speaker": each["label:speaker"] or name} for each in own]
            for name, own in filling.items()
            if own
        }
        enrolled.append(BandModels(tuple(named), band.enrol(list(named.values())) if named else ()))
    return tuple(enrolled)


def score_in_bands(bands: Sequence[Band], speakers: Speakers, heard: Sequence[Heard]) -> list[ScoredRecording]:
    shape, widest = (len(speakers.names), len(heard)), np.array([widest_band(bands, each) for each in heard], int)
    raw, llr, used = np.full(shape, np.nan), np.full(shape, np.nan), np.full(shape, -1)
    measures: dict[int, list[float | None]] = {}
    places = {name: row for row, name in enumerate(speakers.names)}
    for index, (band, models) in enumerate(zip(bands, speakers.bands, strict=True)):
        rows = np.array([places[name] for name in models.names], int)
        if not len(columns := np.flatnonzero((widest <= index) & (used[rows] < 0).any(axis=0))):
            continue
        scores, ratios, labels = band.score(models.members, [heard[column].observation for column in columns.tolist()])
        unscored = used[cells := np.ix_(rows, columns)] < 0
        for table, values in ((raw, scores), (llr, ratios), (used, np.array(index))):
            table[cells] = np.where(unscored, values, table[cells])
        for place, column in enumerate(columns.tolist()):
            measures.setdefault(column, [float(labels[x][place]) if x in labels else None for x in MEASURES])
    return [
        ScoredRecording(each.name, "", raw[:, i], llr[:, i], used[:, i], *measures[i])
        if np.isfinite(raw[:, i]).all()
        else ScoredRecording(each.name, f"{each.name}: its score is not finite. Check that it holds speech.")
        for i, each in enumerate(heard)
    ]

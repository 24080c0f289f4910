"""What an experiment says about showing its results. Light to import, since the planner validates it."""

from collections.abc import Collection, Iterator
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from locutor.errors import Refusal
from locutor.options import Options
from locutor.recipe.exhibits import FigureLayout, Labelled, Metric, PivotTable
from locutor.recipe.references import Comparison, Pair, fault, matches

Column = Literal["eer_hull", "normalised_min_dcf", "act_dcf", "cllr", "min_cllr", "identification", "open_set_eer"]


def _readable(comparison: str) -> str:
    Comparison.parse(comparison)
    return comparison


class Published(Options):
    """Someone else's figures, in the units of `metrics.tsv`."""

    eer: float | None = Field(default=None, ge=0, le=100)
    min_dcf: float | None = Field(default=None, ge=0)


class Claim(Options):
    """A statement, and the inequalities between errors that must all hold if it is true."""

    text: str
    holds: list[Annotated[str, AfterValidator(_readable)]] = Field(min_length=1)
    metric: Metric = "eer"


class Presentation(Options):
    """A row is named `system@condition`, or `system` where that is unambiguous. See docs/results.md."""

    title: str = ""
    source: str = ""  # the report or paper whose claims are tested
    about: str = ""  # Markdown
    reference: str = ""  # for paired differences: a system, under each row's own condition, or one row for all
    columns: list[Column] = Field(default=[])
    breakdowns: list[str] = Field(default=[])  # labels of the tests, such as sex or handset
    correlations: list[str] = Field(default=[])  # numeric labels of the tests, such as snr_db
    published: dict[str, Published] = Field(default={})
    published_on: str = ""  # whose figures, on what data
    tables: list[PivotTable] = Field(default=[])
    figures: list[FigureLayout] = Field(default=[])  # a `det` and a `heatmap` are added where there is none
    agreement: Labelled = Field(default={})  # rows whose masks are compared with the oracle mask
    claims: list[Claim] = Field(default=[])

    def check(self, pairs: Collection[Pair]) -> None:
        """Refuse references that name none, or several, of `pairs`, which should include rows that will be skipped."""
        faults = [f"{place}: {why}" for place, group in self._wanted() for why in _faults(group, pairs)]
        if self.reference and not matches(self.reference, pairs):
            faults.append(f"reference: {fault(self.reference, pairs)}")
        if faults:
            raise Refusal(*dict.fromkeys(faults))

    def _wanted(self) -> Iterator[tuple[str, list[str]]]:
        yield from (("published", [reference]) for reference in self.published)
        yield from (("agreement", [reference]) for reference in self.agreement.values())
        for key, exhibits in (("tables", self.tables), ("figures", self.figures)):
            for index, exhibit in enumerate(exhibits):
                yield from ((f"{key}.{index}", group) for group in exhibit.wanted())
        for index, claim in enumerate(self.claims):
            for text in claim.holds:
                yield from ((f"claims.{index}", [reference]) for _, reference in Comparison.parse(text).terms)


def _faults(group: list[str], pairs: Collection[Pair]) -> list[str | None]:
    """Every ambiguous reference of a group, or its first if none names a row."""
    counts = [len(matches(reference, pairs)) for reference in group]
    wrong = [name for name, count in zip(group, counts, strict=True) if count > 1] if any(counts) else group[:1]
    return [fault(reference, pairs) for reference in wrong]

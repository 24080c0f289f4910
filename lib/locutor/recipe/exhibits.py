"""The options of an experiment's tables and figures. Light to import, since the planner validates them."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from locutor.errors import unknown
from locutor.options import Options

Metric = Literal["eer", "min_dcf"]
FileName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]*$", max_length=60)]


def _labelled(given: Any) -> Any:
    """Let a list stand for a mapping in which each item is its own label."""
    if isinstance(given, list | tuple):
        return {str(item): str(item) for item in given}
    return {str(label): str(value) for label, value in given.items()} if isinstance(given, Mapping) else given


Labelled = Annotated[dict[str, str], BeforeValidator(_labelled)]


class Exhibit(Options):
    """What every table and figure has."""

    name: FileName = ""  # a figure's file is `<kind>-<name>.png`
    title: str = ""
    caption: str = ""

    def wanted(self) -> Iterator[list[str]]:
        """Groups of references. In each, at least one must name a row."""
        yield from ()


class Pivot(Exhibit):
    """Rows by columns. A column's value fills the `{}` of a row's reference. A cell with no such row stays blank."""

    rows: Labelled = Field(min_length=1)
    columns: Labelled = Field(min_length=1)

    def cells(self) -> list[list[str]]:
        return [[row.replace("{}", column) for column in self.columns.values()] for row in self.rows.values()]

    def wanted(self) -> Iterator[list[str]]:
        yield from self.cells()
        yield from map(list, zip(*self.cells(), strict=True))


class PivotTable(Pivot):
    metrics: list[Metric] = Field(default=["eer"], min_length=1)


class RowFigure(Exhibit):
    """A figure of chosen rows: a list of references, or `{label: reference}`."""

    rows: Labelled = Field(default={})

    def wanted(self) -> Iterator[list[str]]:
        return ([reference] for reference in self.rows.values())


class Det(RowFigure):
    """DET curves. Without `rows`, one figure for each condition."""

    kind: Literal["det"] = "det"


class Heatmap(RowFigure):
    """Likelihood matrices side by side. Without `rows`, the first few."""

    kind: Literal["heatmap"] = "heatmap"


class Bars(RowFigure):
    """A forest plot: each row's figure with its interval. Without `rows`, all of them."""

    kind: Literal["bars"] = "bars"
    metric: Metric = "eer"
    sort: bool = False


class Grid(Pivot):
    """A pivot drawn as a heatmap."""

    kind: Literal["grid"] = "grid"
    metric: Metric = "eer"


class Curve(Exhibit):
    """A metric against a number. A point's value fills `{}` in each line's reference, and a panel's fills `{panel}`."""

    kind: Literal["curve"] = "curve"
    axis: str  # its label, such as "SNR (dB)"
    points: Labelled = Field(min_length=1)  # numbers, or `{number: value}`
    lines: Labelled = Field(min_length=1)  # a reference without `{}` is drawn level
    panels: Labelled = Field(default={"": ""}, min_length=1)
    metric: Metric = "eer"
    log: bool = False

    @model_validator(mode="after")
    def _points_are_numbers(self) -> "Curve":
        if min(float(point) for point in self.points) <= 0 and self.log:
            raise ValueError("a logarithmic axis needs points above zero.")
        return self

    def cells(self, panel: str) -> list[list[str]]:
        lines = [line.replace("{panel}", panel) for line in self.lines.values()]
        return [[line.replace("{}", point) for point in self.points.values()] for line in lines]

    def wanted(self) -> Iterator[list[str]]:
        panels = [self.cells(panel) for panel in self.panels.values()]
        yield from ([cell for line in panel for cell in line] for panel in panels)
        yield from ([cell for panel in panels for cell in panel[line]] for line in range(len(self.lines)))
        yield from ([line[point] for panel in panels for line in panel] for point in range(len(self.points)))


class Spectrogram(Exhibit):
    """One test as it was, with its noise, and the row's mask."""

    kind: Literal["spectrogram"] = "spectrogram"
    row: str
    test: str = ""  # an utterance id; by default the first test

    def wanted(self) -> Iterator[list[str]]:
        yield [self.row]


AnyFigure = Det | Heatmap | Bars | Grid | Curve | Spectrogram
KINDS = [layout.__name__.lower() for layout in AnyFigure.__args__]


def _known_kind(given: Any) -> Any:
    if isinstance(given, Mapping) and given.get("kind") not in KINDS:
        raise ValueError(unknown("kind of figure", given.get("kind", ""), KINDS))
    return given


FigureLayout = Annotated[AnyFigure, Field(discriminator="kind"), BeforeValidator(_known_kind)]

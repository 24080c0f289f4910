"""The tables of errors: every row, and pivots in a report's own shape."""

from collections.abc import Iterator, Sequence

from locutor.recipe.exhibits import PivotTable
from locutor.recipe.presentation import Presentation, Published
from locutor.report.measures import EXTRAS, HEADINGS
from locutor.report.records import counts
from locutor.report.results import Result, Results, describe
from locutor.report.table_formats import Table, number


def main_table(presentation: Presentation, results: Results) -> Table:
    published = {result: figures for name, figures in presentation.published.items() for result in results.named(name)}
    ordered = sorted(results.all, key=lambda result: results.conditions.index(result.row.condition))
    baselines = [results.baseline(result, presentation.reference) for result in ordered]
    against = [results.label(other, [one]) if other else "" for one, other in zip(ordered, baselines, strict=True)]
    lines = [_line(r, other, published.get(r), results) for r, other in zip(ordered, baselines, strict=True)]
    notes = [f"Brackets hold {results.intervals}.", f"DCF is 100 x raw at {results.metrics.describe_costs()}."]
    if len(names := set(against) - {""}) == 1:
        notes.append(f"Differences are paired, against {names.pop()}.")
    else:
        for line, name in zip(lines, against, strict=True):
            line["Against"] = name
    if len(sizes := {line["Trials"] for line in lines}) == 1:
        notes.append("Each row has {} target and {} non-target trials.".format(*sizes.pop().split(" / ")))
        lines = [line | {"Trials": ""} for line in lines]
    else:
        notes.append("Trials are target / non-target.")
    notes += [_averaged(results.all), _elsewhere(presentation) if published else "", results.provenance(ordered)]
    return Table.of(
        "results", "Results", lines, " ".join(filter(None, notes)), ["System", "Condition", *results.levels]
    )


def pivot_tables(layout: PivotTable, presentation: Presentation, results: Results) -> Iterator[Table]:
    """Our figures, then the published ones in the same shape."""
    name, title, cells = layout.name or "table", layout.title or layout.name or "Table", layout.cells()
    header = [f"{column} {HEADINGS[metric]}".strip() for column in layout.columns for metric in layout.metrics]
    rows, shown = [], []
    for setting in results.settings(cell for line in cells for cell in line):
        for label, line in zip(layout.rows, cells, strict=True):
            found = [results.find(cell, setting) for cell in line]
            if present := [result for result in found if result]:
                shown += present
                marked = oracle_marked(f"{label}, {describe(setting)}" if setting else label, present)
                rows.append([marked, *(_pivot_cell(r, metric, marked) for r in found for metric in layout.metrics)])
    if rows:
        notes = [layout.caption, f"Brackets hold {results.intervals}.", _averaged(shown), results.provenance(shown)]
        yield Table(name, title, ["", *header], rows, " ".join(filter(None, notes)))
    if rows and (theirs := _published_rows(layout, presentation, results)):
        yield Table(f"{name}-published", f"{title}: as published", ["", *header], theirs, _elsewhere(presentation))


def oracle_marked(label: str, results: Sequence[Result]) -> str:
    """The label of several results, marked if all of them are oracles."""
    return results[0].marked(label) if all(result.row.oracle for result in results) else label


def cell(result: Result, metric: str) -> str:
    spread = f" sd {number(result.spread(metric))}" if len(result.runs) > 1 else ""
    return result.estimate(metric).text() + spread


def _pivot_cell(result: Result | None, metric: str, label: str) -> str:
    if result is None:
        return ""
    return cell(result, metric) if "oracle" in label.lower() else result.marked(cell(result, metric))


def _line(result: Result, baseline: Result | None, published: Published | None, results: Results) -> dict[str, str]:
    line = {"System": result.marked(result.row.system), "Condition": results.condition_label(result.row.condition)}
    line |= {name: result.factors.get(name, "") for name in results.levels}
    line |= {heading: cell(result, metric) for metric, heading in HEADINGS.items()}
    line |= {EXTRAS[name].heading: number(result.value(name), f".{EXTRAS[name].decimals}f") for name in results.extras}
    difference = result.minus(baseline, "eer").text("+z.2f") if baseline else ""
    line["EER difference"] = "identical" if baseline and baseline.digest == result.digest else difference
    line |= {"Against": "", "Runs": str(len(result.runs)) if len(result.runs) > 1 else ""}
    line["Trials"] = "{targets:,} / {nontargets:,}".format(**counts(result.row))
    return line | {f"Published {heading}": _as_published(published, metric) for metric, heading in HEADINGS.items()}


def _published_rows(layout: PivotTable, presentation: Presentation, results: Results) -> list[list[str]]:
    """A published figure finds its cell by the same reference, or by another name of the same row."""
    known = {results.find(name) or name: figures for name, figures in presentation.published.items()}
    rows = [
        [label, *(_as_published(known.get(results.find(name) or name), m) for name in line for m in layout.metrics)]
        for label, line in zip(layout.rows, layout.cells(), strict=True)
    ]
    return [row for row in rows if any(row[1:])]


def _as_published(figures: Published | None, metric: str) -> str:
    value = getattr(figures, metric, None)
    return "" if value is None else f"{value:g}"


def _averaged(shown: Sequence[Result]) -> str:
    repeated = any(len(result.runs) > 1 for result in shown)
    return "A figure with a standard deviation (sd) is the mean over seeds and random draws." if repeated else ""


def _elsewhere(presentation: Presentation) -> str:
    whose = f" ({presentation.published_on.strip().rstrip('.')})" if presentation.published_on else ""
    return f"Published figures{whose} were measured on other trials and are context only."

"""An experiment's `README.md`: verdicts, tables, figures and what a reader must know about them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from locutor.recipe.presentation import Presentation
from locutor.report.claims import Judgement
from locutor.report.figures import Picture
from locutor.report.measures import HEADINGS
from locutor.report.results import Results, describe
from locutor.report.table_formats import Table, plain

LONG_TABLE = 24  # rows; such a table goes after the figures


def readme(
    name: str,
    presentation: Presentation,
    results: Results,
    tables: Sequence[Table],
    appendices: Sequence[Table],
    pictures: Sequence[Picture],
    notes: Sequence[str],
) -> str:
    context = results.context
    blocks = [f"# {plain(presentation.title or name)}", f"**Corpus:** {plain(context.corpus)}"]
    blocks += [f"**Source:** {plain(presentation.source)}" * bool(presentation.source), presentation.about.strip()]
    blocks += _tables(table for table in tables if not _long(table))
    blocks.append("## Figures")
    for picture in pictures:
        blocks += [f"![{picture.file}]({picture.file})", f"*{plain(f'{picture.title}. {picture.caption}')}*"]
    blocks += _tables([*filter(_long, tables), *appendices])
    blocks += _section("Notes", [plain(note) for note in notes])
    blocks += _glossary("Systems", {r.row.system: r.marked(r.row.system) for r in results.all}, context.systems)
    conditions = {condition: results.condition_label(condition) for condition in results.conditions}
    blocks += _glossary("Conditions", conditions, context.conditions)
    return "\n\n".join(filter(None, blocks)) + "\n"


def claims_table(findings: Sequence[Judgement], results: Results) -> Table:
    rows = []
    for finding in findings:
        claim = finding.claim.text + f" ({describe(finding.setting)})" * bool(finding.setting)
        for index, item in enumerate(finding.evidence):
            head = ["", ""] if index else [claim, finding.verdict]
            comparison = f"{HEADINGS[finding.claim.metric]}: {item.text}" + " (oracle)" * item.oracle
            difference = item.difference.text("+z.2f") if item.difference else ""
            rows.append([*head, comparison, item.outcome, difference])
    note = f"A difference is the side claimed to be lower minus the other, with paired {results.intervals}. "
    note += "A claim is reproduced if every comparison holds over its whole interval, and contradicted if one is "
    note += f"reversed over its whole interval or is between identical scores. {results.provenance(results.all)}"
    return Table("claims", "Claims", ["Claim", "Verdict", "Comparison", "Outcome", "Difference"], rows, note, labels=4)


def _long(table: Table) -> bool:
    return len(table.rows) > LONG_TABLE and table.name != "claims"


def _tables(tables: Iterable[Table]) -> Iterator[str]:
    return (f"## {plain(table.title)}\n\n{table.markdown()}" for table in tables)


def _section(title: str, items: Sequence[str]) -> list[str]:
    return [f"## {title}", "\n".join(f"- {item}" for item in items)] if items else []


def _glossary(title: str, labels: Mapping[str, str], descriptions: Mapping[str, str]) -> list[str]:
    described = [name for name in labels if descriptions.get(name)]
    return _section(title, [f"**{plain(labels[name])}**: {plain(descriptions[name])}" for name in described])

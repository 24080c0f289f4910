"""Read back what experiments have written."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from locutor.report.table_formats import read_tsv

VERDICTS = ("reproduced", "contradicted", "inconclusive", "not tested")


@dataclass(frozen=True)
class Verdict:
    claim: str
    verdict: str
    source: str


def cautions(experiments: Iterable[Path]) -> list[str]:
    """Each once, however many experiments share it."""
    return list(dict.fromkeys(line["caution"] for each in experiments for line in read_tsv(each / "cautions.tsv")))


def verdicts(experiment: Path) -> list[Verdict]:
    """One for each claim, metric and setting. The metric is named where a claim is judged by both."""
    lines = {(line["claim"], line["setting"], line["metric"]): line for line in read_tsv(experiment / "claims.tsv")}
    found = []
    for (claim, setting, metric), line in lines.items():
        both = {(claim, setting, "eer"), (claim, setting, "min_dcf")} <= lines.keys()
        details = ", ".join(filter(None, [setting, ("EER" if metric == "eer" else "minDCF") * both]))
        found.append(Verdict(f"{claim} ({details})" if details else claim, line["verdict"], line["source"]))
    return found

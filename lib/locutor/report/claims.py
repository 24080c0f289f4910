"""A computed verdict on each claim."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from locutor.metrics.estimate import Estimate
from locutor.recipe.presentation import Claim
from locutor.recipe.references import Comparison
from locutor.report.records import with_interval
from locutor.report.results import Result, Results, Setting, describe, signed_sum


@dataclass(frozen=True)
class Outcome:
    """One comparison. Its difference is the side claimed lower minus the other, so negative supports the claim."""

    text: str
    outcome: str  # holds, reversed, identical, unclear or not tested
    difference: Estimate | None = None
    oracle: bool = False


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    setting: Setting
    evidence: Sequence[Outcome]

    @property
    def verdict(self) -> str:
        outcomes = {item.outcome for item in self.evidence}
        if outcomes & {"reversed", "identical"}:
            return "contradicted"
        if outcomes == {"not tested"}:
            return "not tested"
        return "reproduced" if outcomes == {"holds"} else "inconclusive"

    def lines(self) -> Iterator[dict[str, Any]]:
        """Its lines of `claims.tsv`."""
        head = {"claim": self.claim.text, "setting": describe(self.setting), "metric": self.claim.metric}
        for item in self.evidence:
            line = {"verdict": self.verdict, "comparison": item.text, "outcome": item.outcome, "oracle": item.oracle}
            yield head | line | with_interval("difference", item.difference)


def judge(claim: Claim, results: Results) -> list[Judgement]:
    """One finding for each setting of a sweep that affects the claim's rows."""
    references = [name for text in claim.holds for _, name in Comparison.parse(text).terms]
    return [
        Judgement(claim, setting, [_weigh(text, claim.metric, results, setting) for text in claim.holds])
        for setting in results.settings(references)
    ]


def _weigh(text: str, metric: str, results: Results, setting: Setting) -> Outcome:
    comparison = Comparison.parse(text)
    terms = [(sign, found) for sign, name in comparison.terms if (found := results.find(name, setting))]
    if len(terms) < len(comparison.terms):
        return Outcome(text, "not tested")
    difference = signed_sum(terms, metric)
    if _cancel(terms):
        outcome = "identical" if comparison.strict else "holds"
    elif difference.high < 0 or (difference.high == 0 and not comparison.strict):
        outcome = "holds"
    else:
        outcome = "reversed" if difference.low > 0 else "unclear"
    return Outcome(text, outcome, difference, any(result.row.oracle for _, result in terms))


def _cancel(terms: Sequence[tuple[int, Result]]) -> bool:
    """Whether both sides hold the very same scores, so that no amount of data could part them."""
    added, taken = (sorted(result.digest for sign, result in terms if sign == side) for side in (1, -1))
    return added == taken

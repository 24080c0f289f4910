"""A corpus in a few numbers."""

from collections.abc import Mapping, Sequence

import numpy as np

from locutor.corpus.checks import Finding
from locutor.io.utterance import Utterance, grouped

CLIPPED_SHARE = 0.001  # an utterance counts as clipped when more of its samples than this are at full scale

SummaryRow = Mapping[str, str | int | float]


def summarise(utterances: Sequence[Utterance], findings: Mapping[str, Finding]) -> tuple[SummaryRow, ...]:
    """One row per role, where there are roles, and one for the whole."""
    by_role = grouped(utterances, "role")
    parts = {role or "unassigned": part for role, part in by_role.items()} if any(by_role) else {}
    return tuple(_row(name, part, findings) for name, part in {**parts, "all": utterances}.items())


def _row(role: str, utterances: Sequence[Utterance], findings: Mapping[str, Finding]) -> SummaryRow:
    sexes = list({utterance.speaker: utterance.sex for utterance in utterances}.values())
    return {
        "role": role,
        "speakers": len(sexes),
        "men": sexes.count("m"),
        "women": sexes.count("f"),
        "sessions": len({(utterance.speaker, utterance.session) for utterance in utterances}),
        "utterances": len(utterances),
        "hours": round(sum(utterance.seconds for utterance in utterances) / 3600, 2),
        "rates_hz": ", ".join(map(str, sorted({utterance.rate for utterance in utterances}))),
        "median_snr_db": round(float(np.median([findings[utterance.id].snr_db for utterance in utterances])), 1),
        "clipped": sum(findings[utterance.id].clipped > CLIPPED_SHARE for utterance in utterances),
    }

"""An experiment's choice of speakers, sessions and tasks."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from locutor.errors import Refusal, unknown
from locutor.io.utterance import OWN_COLUMNS, Utterance
from locutor.options import Options


def _as_texts(given: Any) -> Any:
    return [str(value) for value in (given if isinstance(given, list | tuple) else [given])]


Filter = dict[str, Annotated[tuple[str, ...], BeforeValidator(_as_texts)]]


class RoleSelection(Options):
    """Each role's filter maps manifest columns to the values that it keeps, such as `{session: [M1], task: D}`."""

    sex: Literal["m", "f"] | None = Field(default=None, description="Keep speakers of one sex, in every role.")
    targets: int | None = Field(
        default=None, ge=2, description="How many speakers to enrol. By default it fits the corpus."
    )
    background: Filter = Field(default={}, description="The recordings that train the models.")
    enrol: Filter = Field(default={}, description="The recordings that enrol a speaker.")
    test: Filter = Field(default={}, description="The recordings that are tested.")

    def check(self, utterances: Sequence[Utterance]) -> None:
        """Refuse a filter that names a column which the corpus lacks, or that keeps nothing."""
        filters = {"background": self.background, "enrol": self.enrol, "test": self.test}
        filters["sex"] = {"sex": (self.sex,)} if self.sex else {}
        faults = [
            f"selection.{role}: {fault}"
            for role, wanted in filters.items()
            for column, values in wanted.items()
            if (fault := _unmatched(utterances, column, values))
        ]
        if faults:
            raise Refusal(*faults)

    def describe(self) -> str:
        filters = {"Enrolment": self.enrol, "Tests": self.test, "Background": self.background}
        sentences = [
            f"{role}: " + "; ".join(f"{column} {', '.join(values)}" for column, values in wanted.items()) + "."
            for role, wanted in filters.items()
            if wanted
        ]
        return " ".join(sentences + ([f"Only {'men' if self.sex == 'm' else 'women'} take part."] if self.sex else []))


def matching(utterances: Iterable[Utterance], wanted: Mapping[str, Sequence[str]]) -> list[Utterance]:
    return [u for u in utterances if all(u.column(column) in values for column, values in wanted.items())]


def _unmatched(utterances: Sequence[Utterance], column: str, values: Sequence[str]) -> str:
    columns = {"utterance", *OWN_COLUMNS}.union(*(utterance.labels for utterance in utterances))
    if column not in columns:
        return unknown("column", column, columns)
    present = {utterance.column(column) for utterance in utterances} - {""}
    if present.isdisjoint(values):
        some = ", ".join(sorted(present)[:20]) or "none"
        return f"no recording has {column} {' or '.join(values)}. The corpus has: {some}."
    return ""

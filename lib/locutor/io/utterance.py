"""One row of a manifest."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

OWN_COLUMNS = ("path", "speaker", "session", "sex", "role", "channel", "start", "end")


@dataclass(frozen=True)
class Utterance:
    """A stretch of one speaker's speech. Every field is plain JSON, so that jobs rebuild it with `Utterance(**row)`."""

    id: str
    path: str  # absolute
    speaker: str
    session: str = ""  # unique within a speaker; empty where the corpus does not say
    sex: str = ""  # "m", "f" or empty
    role: str = ""  # "background", "enrol", "test" or empty
    channel: int | None = None  # of a multichannel file, from 0
    start: float = 0.0  # seconds
    end: float | None = None
    labels: Mapping[str, str | float] = field(default_factory=dict)  # task, handset, snr_db and any other column
    raw: Mapping[str, Any] | None = None  # the fields of `RawFormat`, for a file that may have no header
    command: str = ""  # from `wav.scp`. It is run once, when the corpus is checked, and `path` then holds its output

    # Measured when the corpus is checked.
    rate: int = 0
    seconds: float = 0.0
    signature: str = ""  # changes whenever the audio may have: the file's size and times
    digest: str = ""  # of the samples: equal for two copies of one recording

    def column(self, name: str) -> str:
        """The value of a manifest column, as text. Empty where there is none."""
        if name == "utterance":
            return self.id
        value = getattr(self, name) if name in OWN_COLUMNS else self.labels.get(name)
        return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def grouped(utterances: Iterable[Utterance], column: str) -> dict[str, list[Utterance]]:
    """The utterances under each value of a column, with the values sorted."""
    groups: dict[str, list[Utterance]] = {}
    for utterance in utterances:
        groups.setdefault(utterance.column(column), []).append(utterance)
    return dict(sorted(groups.items()))

"""One row of a manifest."""

from collections.abc import Mapping
from dataclasses import dataclass, field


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

    # Measured when the corpus is checked.
    rate: int = 0
    seconds: float = 0.0
    signature: str = ""  # changes whenever the audio may have: the file's size and time

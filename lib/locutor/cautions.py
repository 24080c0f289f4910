"""The mark of a note without which the figures would mislead. Such notes are also printed at the end of a run."""

CAUTION = "Caution: "

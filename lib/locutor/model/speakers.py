"""Enrolled speakers, who belong to the one system that enrolled them."""

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from locutor.errors import Refusal, unknown
from locutor.io.archive import Archive, write_archive
from locutor.model.verifier import SpeakerModels

KIND = "locutor-speakers"
LISTED = 20  # beyond this many speakers, a refusal does not list them


@dataclass(frozen=True)
class Speakers:
    names: tuple[str, ...]
    members: tuple[SpeakerModels, ...]  # for each member of a fusion, or for the system alone
    system: str  # its digest

    def check(self, system: str, where: object = "speakers") -> None:
        if system != self.system:
            raise Refusal(
                f"{where}: these speakers were enrolled by the system {self.system}, and this one is {system}. "
                "Use that system, or enrol them again into a new file."
            )

    def only(self, names: Sequence[str]) -> "Speakers":
        places = {name: index for index, name in enumerate(self.names)}
        if strangers := [name for name in names if name not in places]:
            if len(places) > LISTED:
                raise Refusal(f"'{strangers[0]}' is not among the {len(places):,} enrolled speakers. Check the name.")
            raise Refusal(unknown("speaker", strangers[0], places))
        indices = [places[name] for name in names]
        return Speakers(tuple(names), tuple(models.take(indices) for models in self.members), self.system)

    def joined(self, others: "Speakers") -> "Speakers":
        """Both sets. Where a name is in both, the model of `others` stands."""
        self.check(others.system)
        kept = self.only([name for name in self.names if name not in others.names])
        members = tuple(own.joined(new) for own, new in zip(kept.members, others.members, strict=True))
        return Speakers(kept.names + others.names, members, self.system)

    def save(self, path: str | Path, replace: bool = False) -> None:
        content = {"names": self.names, "system": self.system, "members": list(map(vars, self.members))}
        write_archive(Path(path), KIND, {"speakers": content}, replace, private=True)

    def add_to(self, path: str | Path, replace: bool = False) -> "Speakers":
        """Save these speakers beside those that the file already holds, and return them all."""
        path, everyone = Path(path).resolve(), self
        with _taking_turns(path.parent):
            if path.exists():
                earlier = Speakers.load(path)
                earlier.check(self.system, path)
                if not replace and (taken := set(earlier.names) & set(self.names)):
                    raise Refusal(f"{path}: '{min(taken)}' is enrolled already. Use another name, or give --replace.")
                everyone = earlier.joined(self)
            everyone.save(path)
        return everyone

    @classmethod
    def load(cls, path: str | Path) -> "Speakers":
        archive = Archive(Path(path), KIND)
        with archive.reading():
            content = archive.read("speakers")
            return cls(
                tuple(content["names"]), tuple(SpeakerModels(**each) for each in content["members"]), content["system"]
            )


@contextmanager
def _taking_turns(folder: Path) -> Iterator[None]:
    """Two enrolments at once would each write the file without the other's speaker."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        os.close(lock)

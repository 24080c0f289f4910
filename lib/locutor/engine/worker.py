"""What every rule runs: `python -m locutor.engine.worker MARKER THREADS`."""

import gc
import pickle
import resource
import sys
import time
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, Self

from locutor.engine.cache import Cache, Record
from locutor.engine.fingerprints import Fingerprints, library_version
from locutor.engine.jobs import FOLDER
from locutor.engine.stage import Ref, Runtime, Stage, collected_caveats
from locutor.errors import Refusal
from locutor.files import atomically, signature
from locutor.methods.plugins.loading import explain, load_plugins


@dataclass(frozen=True)
class Snapshot:
    """What a batch's stages rest on, as it was when they were fingerprinted.

    A value from edited code or input would be stored under the fingerprint of the old, and served ever after.
    """

    signatures: Mapping[Path, str]  # of the source and input files
    versions: Mapping[str, str]

    def check_libraries(self) -> None:
        _refuse_changes([name for name, version in self.versions.items() if library_version(name) != version])

    def check_files(self, stage: Stage[Any] | None = None) -> None:
        """Also that the stage has found no new file, as it may in a folder of noises."""
        found = Fingerprints().describe(stage).files - self.signatures.keys()
        _refuse_changes([*found, *(file for file, before in self.signatures.items() if signature(file) != before)])


def _refuse_changes(changed: Sequence[Path | str]) -> None:
    if changed:
        raise Refusal(f"{min(changed)} changed during the run. The same command goes on with the new one.")


@dataclass(frozen=True)
class Batch:
    plugins: Sequence[Path]
    snapshot: Snapshot
    stages: Sequence[tuple[Ref[Any], Stage[Any]]]

    def save(self, job: str) -> None:
        with atomically(FOLDER / f"{job}.job") as partial, partial.open("wb") as file:
            for part in (self.plugins, astuple(self.snapshot), self.stages):
                pickle.dump(part, file)

    @classmethod
    def load(cls, path: Path) -> Self:
        """The stages come last, since they may be made of the plug-ins' classes."""
        with path.open("rb") as file:
            plugins, snapshot = pickle.load(file), Snapshot(*pickle.load(file))
            snapshot.check_libraries()
            snapshot.check_files()
            load_plugins(plugins)
            return cls(plugins, snapshot, pickle.load(file))

    def run(self, threads: int) -> None:
        cache = Cache()
        runtime = Runtime(cache, threads)
        for ref, stage in self.stages:
            start = time.process_time()
            try:
                with collected_caveats() as caveats:
                    value = stage.run(runtime)
                self.snapshot.check_files(stage)
                cache.save(ref, value, Record(caveats, round(time.process_time() - start, 2), _peak_mb()))
            except Exception as error:
                error.add_note(f"That was in the stage {cache.folder(ref)}.")
                raise


def _peak_mb() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)


def main(marker: Path, threads: int) -> int:
    try:
        Batch.load(marker.with_suffix(".job")).run(threads)
        marker.touch()
    except Exception as error:
        message = explain(error)
        notes = getattr(error, "__notes__", ())
        print("\n".join([f"locutor: {message}", *notes]) if message else traceback.format_exc(), file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    status = main(Path(sys.argv[1]), int(sys.argv[2]))
    gc.freeze()  # nor need they be searched for cycles on the way out
    sys.exit(status)

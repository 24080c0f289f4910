"""What a stage leaves in its folder: arrays, and last of all `done.json`, which is what Snakemake waits for."""

import importlib
import json
import resource
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.files import atomically, write_text
from locutor.options import Options

Spec = Mapping[str, Any]


@dataclass(frozen=True)
class Output:
    arrays: Arrays = field(default_factory=dict)
    record: Any = None  # plain JSON, such as the labels of each utterance


def save(folder: str, output: Output, caveats: Iterable[str]) -> None:
    for name, array in output.arrays.items():
        with atomically(Path(folder, f"{name}.npy")) as partial:
            np.save(partial, np.asarray(array, order="C"), allow_pickle=False)
    done: dict[str, Any] = {
        "arrays": list(output.arrays),
        "record": output.record,
        "caveats": list(dict.fromkeys(caveats)),
    }
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    done |= {"cpu_seconds": round(time.process_time(), 2), "peak_mb": peak_mb}
    write_text(Path(folder, "done.json"), json.dumps(done, default=lambda scalar: scalar.item()))


@lru_cache(maxsize=8)
def load(folder: str) -> Output:
    """The arrays are mapped, not read. They are copy-on-write, so that compiled code sees ordinary arrays."""
    done = read_json(f"{folder}/done.json")
    return Output({name: _mapped(Path(folder, f"{name}.npy")) for name in done["arrays"]}, done["record"])


def row_reader(folder: str, name: str) -> Callable[[Array], Array]:
    """Fetch rows of a stored array. They are read, since a few scattered rows of a map bring it all into memory."""
    layout = np.load(path := Path(folder, f"{name}.npy"), mmap_mode="r")
    shape, dtype, offset, size = layout.shape[1:], layout.dtype, layout.offset, layout.nbytes // len(layout)

    def read(rows: Array) -> Array:
        buffers = np.empty((len(rows), size), np.uint8)
        with path.open("rb", buffering=0) as file:
            for row, buffer in zip(rows.tolist(), buffers, strict=True):
                file.seek(offset + row * size)
                file.readinto(buffer.data)
        return buffers.view(dtype).reshape(len(rows), *shape)

    return read


def _mapped(path: Path) -> Array:
    return np.asarray(np.load(path, mmap_mode="c" if path.stat().st_size > 1 << 20 else None))


def read_json(path: str) -> Any:
    return json.loads(Path(path).read_bytes())


def read_arrays(path: str) -> dict[str, Array]:
    with np.load(path) as arrays:
        return dict(arrays)


@cache
def pack(method: Options) -> Spec:
    """A method as JSON. It names its class, so that a job imports only the methods that it runs."""
    return {"class": f"{type(method).__module__}:{type(method).__name__}", "options": method.model_dump(mode="json")}


def unpack(spec: Spec) -> Any:
    module, name = spec["class"].split(":")
    return getattr(importlib.import_module(module), name).model_validate(spec["options"])

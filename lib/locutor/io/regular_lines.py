"""Columns of a long file in which every line has the same cells, through Arrow's reader."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from locutor.arrays import Array

BLOCK_BYTES = 1 << 22
CODED, NUMBERS = pa.dictionary(pa.int32(), pa.string()), pa.float64()


def read_regular(
    path: Path, skipped: int, separator: str | None, width: int, kinds: Mapping[int, Any], limit: int | None
) -> dict[int, Any]:
    """Numbers, or distinct words and each line's index into them, by column. Any other file raises a ValueError.

    No `separator` stands for any run of white space. Quotes are plain text, and reading stops at `limit` lines.
    """
    batches, count = [], 0
    with pa.OSFile(os.fsencode(path)) as file:
        parsed = _parsed(file, skipped, separator, width, kinds) if separator else _split(file, skipped, width, kinds)
        for batch in parsed:
            batches.append(batch)
            if limit and (count := count + len(batch)) >= limit:
                break
    columns = (each.combine_chunks() for each in pa.Table.from_batches(batches)[:limit].columns)
    return {
        at: (x.dictionary.to_pylist(), _numbers(x.indices)) if kind == CODED else _numbers(x)
        for (at, kind), x in zip(kinds.items(), columns, strict=True)
    }


def _numbers(column: Any) -> Array:
    """Arrow's own `to_numpy` would import pandas, where that is installed."""
    return np.from_dlpack(column)


def _parsed(file: Any, skipped: int, separator: str, width: int, kinds: Mapping[int, Any]) -> Iterator[Any]:
    names, types = list(map(str, range(width))), {str(at): kinds.get(at, pa.string()) for at in range(width)}
    reader = csv.open_csv(
        file,
        csv.ReadOptions(use_threads=False, block_size=BLOCK_BYTES, skip_rows=skipped, column_names=names),
        csv.ParseOptions(delimiter=separator, quote_char=False),
        csv.ConvertOptions(column_types=types, null_values=[]),
    )
    for batch in reader:
        passed_over = (batch[at] for at in range(width) if at not in kinds)
        if separator == " " and any(compute.min(compute.binary_length(x)).as_py() == 0 for x in passed_over):
            raise ValueError("two spaces are one separator")
        yield batch.select(list(kinds))


def _split(file: Any, skipped: int, width: int, kinds: Mapping[int, Any]) -> Iterator[Any]:
    for lines in _parsed(file, skipped, "\x1f", 1, {0: pa.string()}):
        cells = compute.utf8_split_whitespace(compute.utf8_trim_whitespace(lines[0])).cast(pa.list_(pa.string(), width))
        yield pa.record_batch({str(at): compute.list_element(cells, at).cast(kind) for at, kind in kinds.items()})

"""Fail if recomputed metrics differ from the committed ones: drift.py COMMITTED FRESH EXPERIMENT..."""

import csv
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

# Another processor's BLAS rounds differently, and EM carries that into slightly different models. So one row may move
# by a few target trials, while the mean movement of a table must stay small.
ROW_TOLERANCE = {"eer": 1.5, "min_dcf": 0.5}  # percentage points, and 100 x raw cost
MEAN_TOLERANCE = {"eer": 0.4, "min_dcf": 0.15}


def rows(table: Path) -> dict[tuple[str, ...], dict[str, str]]:
    with table.open(encoding="utf-8") as file:
        keys = ("system", "condition", "targets", "nontargets")
        return {tuple(row[key] for key in keys): row for row in csv.DictReader(file, delimiter="\t")}


def drifts(committed: Path, fresh: Path) -> Iterator[str]:
    old, new = rows(committed), rows(fresh)
    yield from (f"only one table has the row {key}" for key in old.keys() ^ new.keys())
    for metric, tolerance in ROW_TOLERANCE.items():
        moves = {key: abs(float(new[key][metric]) - float(old[key][metric])) for key in old.keys() & new.keys()}
        average, most = mean(moves.values()), max(moves.values())
        print(f"{committed}: {metric} moved {average:.3f} on average and {most:.3f} at most")
        yield from (f"{metric} of {key} moved {move:.2f}" for key, move in moves.items() if move > tolerance)
        if average > MEAN_TOLERANCE[metric]:
            yield f"{metric} moved {average:.2f} on average"


if __name__ == "__main__":
    committed, fresh, *experiments = sys.argv[1:]
    tables = [(Path(committed, name, "metrics.tsv"), Path(fresh, name, "metrics.tsv")) for name in experiments]
    if found := [f"{old}: {drift}" for old, new in tables for drift in drifts(old, new)]:
        sys.exit("\n".join([*found, "If the change is meant, regenerate the results: see docs/experiments.md."]))

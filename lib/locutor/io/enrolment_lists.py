"""Enrolment lists, as other toolkits write them. A model may have many lines.

Kaldi's spk2utt, ALIZE     model utterance utterance ...
ASVspoof, CN-Celeb, SRE12  model utterance,utterance,...
NIST SRE10                 model sex utterance:side ...
NIST from SRE16 on         a table with the headings modelid, segment and, optionally, side
"""

import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from locutor.errors import Refusal
from locutor.io.ids import SIDES, split_side, with_side
from locutor.io.tables import HEAD_LINES, rows
from locutor.io.trial_columns import Form, headed_form, heading_roles, is_marked

HEADINGS = {"speaker": "model"} | dict.fromkeys(("utterance", "utterances", "path"), "test")


def read_enrolment(path: Path, is_id: Callable[[str], bool] = lambda _: False) -> dict[str, list[str]]:
    """Each model's utterances, with `:a` or `:b` where the list has sides. Commas divide a cell unless it `is_id`."""
    headed = any(_roles(cells) for _, cells in islice(rows(path, _is_header), HEAD_LINES))
    entries = list(rows(path, _is_header if headed else _fits))
    start = next((at + 1 for at, (_, cells) in enumerate(entries[:HEAD_LINES]) if _roles(cells)), 0)
    below = [cells for _, cells in entries[start:][:HEAD_LINES] if not is_marked(cells)]
    header = entries[start - 1][1] if start else []
    form = headed_form(path, _roles(header), header, below) if start else _headless_form(below)
    models: dict[str, set[str]] = {}
    faults = []
    for line, cells in entries[start:]:
        if cells == header or (is_marked(cells) and (len(cells) == 1 or (cells[0] == "#" and not header))):
            continue
        model, names, side = _entry(form, cells)
        if not (model and any(names)):
            faults.append(f"{path}, line {line}: it lacks a model or its utterances. Each line is `{form} ...`.")
        elif "side" in form.roles and side not in SIDES:
            faults.append(f"{path}, line {line}: the side '{side:.60}' is neither A nor B. Correct it.")
        parts = (
            part.strip() for name in names for part in ([name] if "," in name and is_id(name) else name.split(","))
        )
        models.setdefault(model, set()).update(with_side(part, SIDES.get(side, "")) for part in parts if part)
    if faults or not models:
        raise Refusal(*faults or [f"{path}: the file holds no models. Each line is `model utterance ...`."])
    return {model: sorted(models[model]) for model in sorted(models)}


def _fits(cells: list[str]) -> bool:
    return len(cells) > 1 and not re.search(r"\s", cells[0].removeprefix("# ")) and cells[0] != "#"


def _is_header(cells: list[str]) -> bool:
    return bool(_roles(cells))


def _roles(cells: list[str]) -> list[str]:
    """The columns' roles if this is a header, and otherwise none."""
    names = heading_roles(cells)
    names = [name if HEADINGS.get(name) in names else HEADINGS.get(name, name) for name in names]
    return names if {"model", "test"} <= set(names) and not is_marked(cells) else []


def _headless_form(head: list[list[str]]) -> Form:
    if head and all(len(cells) > 2 and cells[1].lower() in ("m", "f") and split_side(cells[2])[1] for cells in head):
        return Form(["model", "sex", "test"])
    if head and all(len(cells) == 3 and cells[2].lower() in ("a", "b") and len(cells[1]) > 1 for cells in head):
        return Form(["model", "test", "side"])
    return Form(["model", "test"])


def _entry(form: Form, cells: list[str]) -> tuple[str, list[str], str]:
    """A line's model, utterances and side. Utterances that come last run on to the end of the line."""
    named = dict(zip(form.roles, cells, strict=False))
    more = cells[len(form.roles) :]
    return named.get("model", ""), [named.get("test", ""), *more], named.get("side", "").lower()

"""Decode every utterance once, before any training, and remember what was found."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

from locutor.errors import Refusal
from locutor.files import signature, write_text
from locutor.io.audio import read, samples_digest
from locutor.io.utterance import Utterance
from locutor.progress import in_threads

SNR_SECONDS = 120  # the SNR of a longer utterance is estimated from its beginning
FULL_SCALE = 0.98  # the loudest G.711 codes lie just above this
SOURCES = ("io/audio.py", "io/decoding/*.py", "corpus/checks.py", "channel/level.py")  # an edit outdates the findings
DECODERS = ("soundfile", "av")  # and so does an upgrade


class Finding(NamedTuple):
    rate: int
    seconds: float
    digest: str
    snr_db: float
    clipped: float  # the share of samples at full scale


@dataclass(frozen=True)
class Inspection:
    usable: list[Utterance]  # with their measured fields filled in
    findings: dict[str, Finding]  # by id
    faults: dict[str, str]  # by id


def inspect(utterances: Sequence[Utterance], store: Path) -> Inspection:
    """Check the audio, decoding only what `store` does not already describe."""
    signatures = {path: signature(path) for path in {utterance.path for utterance in utterances}}
    keys = {u.id: repr((u.path, signatures[u.path], u.channel, u.start, u.end, u.raw)) for u in utterances}
    known, faults = _remembered(store), {}
    pending = [utterance for utterance in utterances if keys[utterance.id] not in known]
    try:
        outcomes = in_threads(f"Checking {len(pending):,} recordings", _examine, pending)
        for utterance, outcome in zip(pending, outcomes, strict=True):
            if isinstance(outcome, str):
                faults[utterance.id] = outcome
            else:
                known[keys[utterance.id]] = outcome
    finally:  # an interrupted check resumes
        if len(pending) > len(faults):
            current = {key: known[key] for key in keys.values() if key in known}
            write_text(store, json.dumps({"version": _version(), "findings": current}))
    findings = {name: known[key] for name, key in keys.items() if name not in faults}
    usable = [
        replace(u, rate=found.rate, seconds=found.seconds, digest=found.digest, signature=signatures[u.path])
        for u in utterances
        if (found := findings.get(u.id))
    ]
    return Inspection(usable, findings, faults)


def _examine(utterance: Utterance) -> Finding | str:
    from locutor.channel.level import estimate_snr_db

    try:
        samples, rate = read(utterance)
    except Refusal as fault:
        return str(fault)
    clipped = np.count_nonzero(samples >= FULL_SCALE) + np.count_nonzero(samples <= -FULL_SCALE)
    snr_db = float(estimate_snr_db(samples[: SNR_SECONDS * rate], rate))
    return Finding(rate, len(samples) / rate, samples_digest(samples), snr_db, float(clipped / len(samples)))


def _version() -> str:
    package = Path(__file__).parents[1]
    code = b"".join(file.read_bytes() for source in SOURCES for file in sorted(package.glob(source)))
    return hashlib.sha256(code + repr([version(name) for name in DECODERS]).encode()).hexdigest()


def _remembered(store: Path) -> dict[str, Finding]:
    try:
        saved = json.loads(store.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return {key: Finding(*row) for key, row in saved["findings"].items()} if saved["version"] == _version() else {}

"""The commands in a `wav.scp`. Each runs once, and its output is kept, so that no later job needs a shell."""

import hashlib
import re
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from locutor.errors import Refusal
from locutor.files import atomically, signature
from locutor.io.utterance import Utterance
from locutor.progress import in_threads


def forbidden(utterances: Sequence[Utterance]) -> list[str]:
    """The fault of a corpus that holds commands when they are not allowed."""
    if not (commands := sorted({utterance.command for utterance in utterances} - {""})):
        return []
    return [
        f"wav.scp: {len(commands):,} recordings are shell commands, such as `{commands[0]:.200}`. A data folder can "
        "come from anyone. Read the commands, and set `allow_commands: true` if you trust them."
    ]


def run_commands(utterances: Sequence[Utterance], folder: Path) -> tuple[list[Utterance], dict[str, str]]:
    """Point each utterance at its command's output under `folder`. Return those that worked, and faults by id."""
    jobs = sorted({(utterance.command, utterance.path) for utterance in utterances if utterance.command})
    outputs = {job: _output(folder, *job) for job in jobs}
    pending = [job for job in jobs if not outputs[job].exists()]
    failures = dict(zip(pending, in_threads("Running wav.scp", partial(_run, outputs), pending), strict=True))
    faults = {u.id: f"utterance '{u.id}': {fault}" for u in utterances if (fault := failures.get((u.command, u.path)))}
    done = [
        replace(u, path=str(outputs[u.command, u.path])) if u.command else u for u in utterances if u.id not in faults
    ]
    return done, faults


def _output(folder: Path, command: str, home: str) -> Path:
    """Named by the command and by the files that it mentions, so that edited audio is decoded again."""
    words = ["".join(parts) for parts in re.findall(r"'([^']*)'|\"([^\"]*)\"|([^\s|<>'\"]+)", command)]
    files = [signature(Path(home, word)) for word in words if re.search(r"\w[./]\w", word)]
    return folder / f"{hashlib.sha256(repr((command, home, files)).encode()).hexdigest()[:24]}.wav"


def _run(outputs: dict[tuple[str, str], Path], job: tuple[str, str]) -> str:
    command, home = job
    try:
        with atomically(outputs[job]) as partial_file, partial_file.open("wb") as audio:
            shell = ["bash", "-o", "pipefail", "-c", command]
            done = subprocess.run(shell, cwd=home, stdin=subprocess.DEVNULL, stdout=audio, stderr=subprocess.PIPE)
            if done.returncode or not partial_file.stat().st_size:
                said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
                raise Refusal(f"`{command}` gave no audio ({said or done.returncode}). Try the command in a shell.")
    except Refusal as fault:
        return str(fault)
    return ""

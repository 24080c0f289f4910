"""Stages: pieces of work named by all that they depend on, so that equal ones run once and stale ones are never met."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from locutor.arrays import Array
from locutor.files import atomically, write_text
from locutor.recipe.sources import source_digest

FOLDER = re.compile(r'"(exp/[\w-]+/[\w.-]+-[0-9a-f]{12})"')
LIST = re.compile(r'"(exp/lists/[0-9a-f]+\.\w+)"')
MODULE = re.compile(r'"class": "([\w.]+):')


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


@dataclass
class Stages:
    """The stages of a run. A spec is plain JSON that names its parents by their folders."""

    specs: dict[str, str] = field(default_factory=dict)  # JSON, by folder
    parents: dict[str, list[str]] = field(default_factory=dict)

    def add(self, rule: str, label: str, job: str, **spec: Any) -> str:
        """Register `locutor.recipe.jobs.<job>` on `spec`, and return its folder."""
        text = json.dumps({"job": job, **spec}, sort_keys=True)
        code = code_digest(job, text)
        folder = f"exp/{rule}/{label}-{hashlib.sha256((text + code).encode()).hexdigest()[:12]}"
        if folder not in self.specs:
            self.specs[folder], self.parents[folder] = text, parents_in(text)
        return folder

    def lineage(self, folders: list[str]) -> list[str]:
        """The folders, and all their ancestors."""
        found, pending = set(), list(folders)
        while pending:
            if (folder := pending.pop()) not in found:
                found.add(folder)
                pending += self.parents[folder]
        return sorted(found)

    def write(self) -> None:
        for folder, text in self.specs.items():
            if not (path := Path(folder, "stage.json")).exists():
                write_text(path, text)


def code_digest(job: str, text: str) -> str:
    """Of a job's code, and that of the methods which its spec names."""
    return source_digest(frozenset([f"locutor.recipe.jobs.{job}", *MODULE.findall(text)]))


def parents_in(text: str) -> list[str]:
    return list(dict.fromkeys(FOLDER.findall(text)))


def store_list(value: Any) -> str:
    """Keep a long list out of the specs, in a file named by its content."""
    if not (path := Path(f"exp/lists/{digest(value)}.json")).exists():
        write_text(path, json.dumps(value))
    return path.as_posix()


def store_arrays(**arrays: Array) -> str:
    content = hashlib.sha256()
    for name, array in arrays.items():
        content.update(f"{name}{array.dtype}{array.shape}".encode() + array.tobytes())
    if not (path := Path(f"exp/lists/{content.hexdigest()[:12]}.npz")).exists():
        with atomically(path) as partial:
            np.savez(partial, allow_pickle=False, **arrays)
    return path.as_posix()

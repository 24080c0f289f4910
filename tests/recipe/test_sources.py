"""Code and package data that a report depends on without importing them."""

import shutil

import pytest

from locutor.recipe import sources
from locutor.recipe.store import read_json


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy of the package for the digests to read."""
    copy = shutil.copytree(sources.PACKAGE, tmp_path / "lib/locutor", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(sources, "PACKAGE", copy)
    yield copy
    forget_digests()


def forget_digests():
    sources.source_digest.cache_clear()
    sources._read.cache_clear()


@pytest.mark.parametrize(
    ("edited", "rerun"), [("report/page.html", "report.html"), ("methods/trackers.py", "evaluate")]
)
def test_an_edit_changes_the_plan_of_the_job_that_reads_it(plan, package, edited, rerun):
    def written():
        forget_digests()
        plan("run=[evaluate]", "name=x").write("")
        return read_json(f"exp/plans/x/{rerun}.json")["code"]

    before = written()
    with (package / edited).open("a") as file:
        file.write("\n")
    assert written() != before

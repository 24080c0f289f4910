"""The examples of README.md and docs/ run as they are written.

A page's `sh` blocks run in order in a fresh folder, and then its `python` blocks as one program. The folder holds a few
synthetic voices as the corpus `my/speech/`, and the recordings and lists that `_furnish` writes. `run`, `export` and
`features` get tiny sizes and `name: sample`, and `run` and `./run.sh` are dry runs. A comment just above a block
changes that:

    <!-- not run: it downloads -->            leave it out
    <!-- run in full -->                      no dry run, because something later reads its results
    <!-- saved as: my-experiment.yaml -->     write it, in any language, to that file
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from locutor.corpus.sample.recordings import sample_manifest
from locutor.corpus.settings import SampleOptions

ROOT = Path(__file__).parents[1]
MARK = r"<!-- (not run|run in full|saved as):? ?([^\n]*?) ?-->"
BLOCK = re.compile(rf"^(?:{MARK}\n+)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SIZES = {"targets": 6, "background": 12, "sessions": 2, "seconds": 2}
TINY = f"name: sample\nsample: {SIZES}\nsystem: {{ubm: {{gaussians: 8}}}}\nmetrics: {{resamples: 100}}\n"
RECORDINGS = {
    "alice-1": "tf001-s1-1",
    "alice-2": "tf001-s1-2",
    "bob-1": "tm001-s1-1",
    "bob-2": "tm001-s1-2",
    "unknown": "tf001-s2-1",
    "clean": "tf002-s1-1",
}
COMMAND = """\
#!/usr/bin/env bash
case $1 in
run) set -- "$@" --configfile {tiny} $DRY ;;
export | features) set -- "$@" --configfile {tiny} ;;
esac
exec {python} -m locutor "$@"
"""


def examples(text):
    """The (action, its argument, language, code) of each block that has an effect."""
    blocks = BLOCK.findall(text)
    assert len(re.findall(MARK, text)) == sum(bool(action) for action, *_ in blocks), "a comment is not above a block"
    return [x for x in blocks if x[0] == "saved as" or (x[0] != "not run" and x[2] in ("sh", "bash", "python"))]


@pytest.fixture(scope="session")
def voices(tmp_path_factory):
    return sample_manifest(SampleOptions(**SIZES), tmp_path_factory.mktemp("voices")).parent


@pytest.fixture
def run_examples(voices, tmp_path, monkeypatch):
    _furnish(tmp_path, voices)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{Path(sys.executable).parent}", os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "lib"))
    return _run


def _run(text):
    program = "\n".join(
        code for action, _, language, code in examples(text) if language == "python" and action != "saved as"
    )
    for action, argument, language, code in examples(text):
        if action == "saved as":
            Path(argument).write_text(code, encoding="utf-8")
        elif language != "python":
            _succeeds(["bash", "-euo", "pipefail", "-c", code], DRY="" if action == "run in full" else "-n")
    if program:
        _succeeds([sys.executable, "-c", program])


def _succeeds(command, **variables):
    done = subprocess.run(command, env=os.environ | variables, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, f"{command[-1]}\n{done.stdout[-2000:]}\n{done.stderr[-4000:]}"


def _furnish(folder, voices):
    shutil.copytree(voices, folder / "my/speech")
    for name, source in RECORDINGS.items():
        shutil.copy(voices / source[:5] / f"{source}.wav", folder / f"{name}.wav")
    trials = [(model, test) for model in range(6) for test in range(24)]
    key = (f"m{model} t{test} {'' if test % 6 == model else 'non'}target\n" for model, test in trials)
    (folder / "trials.txt").write_text("".join(key))
    rng = np.random.default_rng(0)
    for name in ("scores", "old", "new"):
        lines = (f"m{model} t{test} {rng.normal(2 * (test % 6 == model))}\n" for model, test in trials)
        (folder / f"{name}.txt").write_text("".join(lines))
    (folder / "bin").mkdir()
    (tiny := folder / "bin/tiny.yaml").write_text(TINY)
    command = COMMAND.format(tiny=shlex.quote(str(tiny)), python=shlex.quote(sys.executable))
    for name, script in {"bin/locutor": command, "run.sh": '#!/usr/bin/env bash\nexec locutor run "$@"\n'}.items():
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)


PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if examples(text)])
def test_a_pages_examples_run(page, run_examples):
    run_examples(PAGES[page])


@pytest.mark.parametrize("block", ["```sh\nfalse\ntrue\n```", "```python\n1 / 0\n```"])
def test_a_broken_example_fails_unless_it_is_marked(block, run_examples):
    with pytest.raises(AssertionError):
        run_examples(block)
    run_examples(f"<!-- not run: it is broken -->\n{block}")

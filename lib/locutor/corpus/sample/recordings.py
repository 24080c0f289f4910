"""The built-in corpus: seeded synthetic voices, written once."""

import hashlib
from functools import partial
from pathlib import Path

import soundfile

from locutor.corpus.settings import SampleOptions
from locutor.files import atomically, write_text
from locutor.progress import in_threads
from locutor.seeds import generator

SESSION_DRIFT = 0.45  # how far a voice moves between sessions, as a share of the spread between speakers


def sample_manifest(options: SampleOptions, cache: Path) -> Path:
    """The sample's manifest. It is written last, so the audio is complete wherever it exists."""
    source = b"".join(Path(__file__).with_name(name).read_bytes() for name in ("recordings.py", "voices.py"))
    key = hashlib.sha256(options.model_dump_json().encode() + source).hexdigest()[:10]
    manifest = cache / f"sample-{key}" / "manifest.tsv"
    if not manifest.exists():
        speakers = [(kind, n) for kind in ("targets", "background") for n in range(getattr(options, kind))]
        rows = in_threads("Synthesising the sample", partial(_record, options, manifest.parent), speakers)
        write_text(manifest, "utterance\tpath\tspeaker\tsession\tsex\trole\n" + "".join(rows))
    return manifest


def _record(options: SampleOptions, folder: Path, who: tuple[str, int]) -> str:
    """Write one speaker's audio, and return their lines of the manifest."""
    from locutor.corpus.sample import voices  # numba is slow to import, and needed only the first time

    kind, number = who
    sex = "fm"[number % 2]
    speaker = f"{kind[0]}{sex}{number // 2 + 1:03}"
    rng = generator(options.seed, "sample", speaker)
    usual, rows = voices.draw_voice(rng, sex), []
    for session, roles in enumerate(_roles(options, kind), 1):
        voice, room = voices.vary(rng, usual, SESSION_DRIFT), voices.draw_room(rng)
        for take, role in enumerate(roles, 1):
            name = f"{speaker}-s{session}-{take}"
            with atomically(folder / speaker / f"{name}.wav") as partial_file:
                soundfile.write(partial_file, voices.speak(rng, voice, room, options.seconds), voices.RATE, "PCM_16")
            rows.append(f"{name}\t{speaker}/{name}.wav\t{speaker}\ts{session}\t{sex}\t{role}\n")
    return "".join(rows)


def _roles(options: SampleOptions, kind: str) -> list[list[str]]:
    """The role of each utterance of each session. A target enrols in the first session."""
    if kind == "background":
        return [["background"] * options.utterances] * options.sessions
    enrolment, tests = ["enrol"] * (options.utterances + 1), ["test"] * options.utterances
    return [enrolment] + [tests] * (options.sessions - 1) if options.sessions > 1 else [enrolment + tests]

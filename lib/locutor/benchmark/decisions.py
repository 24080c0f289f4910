"""How an exported system decides on speech unlike its training: `python -m locutor.benchmark.decisions --help`.

It exports from one corpus, as it is and cut to one session a speaker. It then verifies that corpus's evaluation
speakers through measured microphones and noise, and the speakers of another corpus. Trials are same-sex.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr

from locutor.arrays import Array
from locutor.benchmark.scale import write_manifest
from locutor.benchmark.speech_check import RATE, Condition, hissing, mu_law
from locutor.corpus.speech import Speech, read_corpus
from locutor.errors import Refusal
from locutor.io.utterance import Utterance, grouped
from locutor.methods.registry import parse_methods
from locutor.methods.slots import CORRUPTION
from locutor.methods.step import Resources
from locutor.model.band_choice import ScoredRecording
from locutor.model.decisions import DevelopmentErrors
from locutor.model.speakers import Speakers
from locutor.model.trained import TrainedSystem
from locutor.pipeline.audio_input import load_audio
from locutor.pipeline.audio_output import degrade_audio
from locutor.seeds import generator

MICROPHONE = {"method": "impulse-response"}


def _noise(method: str, snr_db: float, **options: str) -> dict[str, object]:
    return {"method": method, "snr_db": snr_db, **options}


ONE_PLACE = [{**MICROPHONE, "name": "Coles_4038"}, _noise("recorded", 10, name="city")]
CONDITIONS: Mapping[str, tuple[object, object]] = {  # corruptions of the enrolments and of the tests
    "as recorded": (None, None),
    "a microphone for each session": (MICROPHONE, MICROPHONE),
    "microphones, recorded noise at 15 dB": (MICROPHONE, [MICROPHONE, _noise("recorded", 15)]),
    "microphones, recorded noise at 5 dB": (MICROPHONE, [MICROPHONE, _noise("recorded", 5)]),
    "microphones, white noise at 15 dB": (MICROPHONE, [MICROPHONE, _noise("white", 15)]),
    "microphones, white noise at 5 dB": (MICROPHONE, [MICROPHONE, _noise("white", 5)]),
    "one microphone and one noise at 10 dB for all": (ONE_PLACE, ONE_PLACE),
    "tests of 2 s": (None, {"method": "crop", "seconds": 2}),
    "simulated telephone tests": (None, "telephone"),
    "simulated telephone on both sides": ("telephone", "telephone"),
}
RESAVED: Mapping[str, Condition] = {"hiss at 20 dB": hissing, "mu-law": mu_law}  # after a call was upsampled


@dataclass(frozen=True)
class Task:
    corpus: str
    condition: str
    enrolments: Mapping[str, Sequence[Utterance]]
    tests: Sequence[Utterance]
    corruptions: tuple[object, object] = (None, None)
    after_upsampling: Condition | None = None


def tasks(speech: Speech, other: Speech) -> Iterator[Task]:
    everyone = [*other.background, *(each for own in other.enrolments.values() for each in own), *other.tests]
    speakers = grouped(sorted(everyone, key=lambda each: each.id), "speaker")
    for count in (1, 3):
        enrolments = {name: own[:count] for name, own in speakers.items()}
        tests = [each for own in speakers.values() for each in own[count:]]
        yield Task(other.description, f"as recorded, enrolled on {count}", enrolments, tests)
    for condition, corruptions in CONDITIONS.items():
        yield Task(speech.description, condition, speech.enrolments, speech.tests, corruptions)
    for name, change in RESAVED.items():
        condition = f"simulated telephone on both sides, upsampled, then {name}"
        yield Task(speech.description, condition, speech.enrolments, speech.tests, ("telephone", "telephone"), change)


def measure(system: TrainedSystem, task: Task, resources: Resources) -> dict[str, str]:
    """Refused recordings are counted, and their trials left out."""
    enrolled, refused = list[Speakers](), 0
    for name, own in task.enrolments.items():
        recordings = corrupted(own, task.corruptions[0], resources, task.after_upsampling)
        usable = [each for each in recordings if not system.fault_in(each)]
        refused += len(recordings) - len(usable)
        enrolled += [system.enrol({name: usable})] if usable else []
    if not enrolled:
        raise Refusal("every enrolment is refused.")
    speakers = Speakers.of_parts(enrolled)
    scored = system.score_each(speakers, corrupted(task.tests, task.corruptions[1], resources, task.after_upsampling))
    kept = [(test, each) for test, each in zip(task.tests, scored, strict=True) if not each.fault]
    refused += len(scored) - len(kept)
    if not kept:
        raise Refusal("every test is refused.")
    ratios = np.column_stack([each.llr for _, each in kept])
    owners = [task.enrolments[name][0] for name in speakers.names]
    target, same_sex = (
        np.array([[getattr(owner, key) == getattr(test, key) for test, _ in kept] for owner in owners])
        for key in ("speaker", "sex")
    )
    errors = DevelopmentErrors.of(ratios[same_sex], target[same_sex])
    strangers = [_names_another(system, each, own) for (_, each), own in zip(kept, target.T, strict=True)]
    shares = {
        "refused": refused / (len(task.tests) + sum(map(len, task.enrolments.values()))),
        "false_accepts": errors.false_accepts,
        "false_rejects": errors.false_rejects,
        "strangers_named": sum(strangers) / len(strangers),
    }
    figures = {name: f"{100 * share:.1f}" for name, share in shares.items()}
    figures |= {"cllr": f"{errors.cllr:.2f}", "min_cllr": f"{errors.min_cllr:.2f}"}
    return {
        "corpus": task.corpus,
        "condition": task.condition,
        **figures,
        "targets": str(errors.targets),
        "nontargets": str(errors.nontargets),
    }


def _names_another(system: TrainedSystem, scored: ScoredRecording, is_own: Array) -> bool:
    """Whether `identify` would name somebody, had the test's own speaker not been enrolled."""
    others = [row for row in scored.order() if not is_own[row]]
    return system.decide(scored, "", others[0], system.threshold(None, {}), len(others)).decision == "accept"


def corrupted(
    utterances: Sequence[Utterance], given: object, resources: Resources, after_upsampling: Condition | None = None
) -> list[tuple[Array, int]]:
    steps = [step.plan(resources) for step in parse_methods(CORRUPTION, given, "")]
    degraded = (degrade_audio(load_audio(each, {"samples"}), steps) for each in utterances)
    if after_upsampling is None:
        return [(each["samples"], each["rate"]) for each in degraded]
    rng = generator("upsampled", utterances[0].id)
    return [(after_upsampling(soxr.resample(each["samples"], each["rate"], RATE), rng), RATE) for each in degraded]


def _one_session_manifest(speech: Speech, path: Path) -> Path:
    """Each background speaker keeps only their longest session."""
    sessions = (grouped(own, "session").values() for own in grouped(speech.background, "speaker").values())
    background = [each for own in sessions for each in max(own, key=lambda x: sum(u.seconds for u in x))]
    write_manifest(path, {**speech.roles(), "background": background})
    return path


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "other_corpus", "noises", "microphones"):
        parser.add_argument(name)
    parser.add_argument("--system", help="as for `locutor export`")
    given = parser.parse_args()
    speech, other = read_corpus(given.corpus), read_corpus(given.other_corpus)
    resources = Resources(speech.tests[0].rate, None, given.noises, given.microphones)
    corpora = {"all sessions": given.corpus, "one session a speaker": _one_session_manifest(speech, folder / "one.tsv")}
    header = True
    for training, corpus in corpora.items():
        named = ["--system", given.system] if given.system else []
        command = [sys.executable, "-m", "locutor", "export", str(folder / "system"), "--replace", *named]
        subprocess.run([*command, "--config", f"corpus={corpus}"], check=True, stdout=sys.stderr)
        system = TrainedSystem.load(folder / "system")
        for task in tasks(speech, other):
            try:
                line = {"trained_on": training, **measure(system, task, resources)}
            except Refusal as refusal:
                print(f"{task.condition}: {refusal}", file=sys.stderr)
                continue
            print(*["\t".join(line)] * header, "\t".join(line.values()), sep="\n", flush=True)
            header = False


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

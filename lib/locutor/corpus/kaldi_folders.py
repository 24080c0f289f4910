"""A split, written as Kaldi data folders that other toolkits, and this one, can read."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from locutor.corpus.load import Corpus
from locutor.corpus.protocol.split import Split
from locutor.files import write_if_changed
from locutor.io.utterance import Utterance, grouped

SOX_ENCODINGS = {
    **{f"PCM_{bits}": f"signed-integer -b {bits}" for bits in (16, 24, 32)},
    "PCM_S8": "signed-integer -b 8",
    "PCM_U8": "unsigned-integer -b 8",
    "FLOAT": "floating-point -b 32",
    "ULAW": "mu-law -b 8",
    "ALAW": "a-law -b 8",
}


def write_data_folders(corpus: Corpus, split: Split, folder: Path) -> None:
    """Write `background/`, `enrol/`, `test/`, `enrolment` and `trials`. Files that would not change are left alone."""
    enrolled = {name for own in split.models.values() for name in own}
    for role, names in {"background": split.background, "enrol": enrolled, "test": split.trials.tests.tolist()}.items():
        for name, entries in _files([corpus.utterances[name] for name in names]).items():
            if entries:
                write_if_changed(folder / role / name, _sorted_lines(entries))
            else:
                (folder / role / name).unlink(missing_ok=True)
    models = {kaldi_token(model): _tokens(own) for model, own in split.models.items()}
    write_if_changed(folder / "enrolment", _sorted_lines(models))
    write_if_changed(folder / "trials", _trial_lines(split))


def kaldi_token(name: str) -> str:
    """Kaldi's ids hold no white space, so it is written as in a URL."""
    return re.sub(r"\s|%(?=[0-9A-F]{2})", lambda found: quote(found[0]), name)


def _tokens(names: Iterable[str]) -> str:
    return " ".join(sorted(map(kaldi_token, names)))


def _sorted_lines(entries: Mapping[str, str]) -> str:
    return "".join(f"{key} {value}\n" for key, value in sorted(entries.items()))


def _files(utterances: Sequence[Utterance]) -> dict[str, dict[str, str]]:
    by_id = {kaldi_token(utterance.id): utterance for utterance in utterances}
    speakers = {kaldi_token(speaker): own for speaker, own in grouped(utterances, "speaker").items()}
    segmented = any(u.start or u.end is not None or u.channel is not None for u in utterances)
    return {
        "wav.scp": {name: _source(utterance) for name, utterance in by_id.items()},
        "utt2spk": {name: kaldi_token(utterance.speaker) for name, utterance in by_id.items()},
        "spk2utt": {speaker: _tokens(utterance.id for utterance in own) for speaker, own in speakers.items()},
        "spk2gender": {speaker: own[0].sex for speaker, own in speakers.items() if own[0].sex},
        "utt2dur": {name: f"{utterance.seconds:.3f}" for name, utterance in by_id.items()},
        "utt2session": {name: kaldi_token(utterance.session) or "-" for name, utterance in by_id.items()},
        "segments": {name: f"{name} {_segment(u)}" for name, u in by_id.items()} if segmented else {},
    }


def _segment(utterance: Utterance) -> str:
    channel = "" if utterance.channel is None else f" {utterance.channel}"
    return f"{utterance.start} {-1 if utterance.end is None else utterance.end}{channel}"


def _source(utterance: Utterance) -> str:
    """The file's path. Headerless audio, and a name that Kaldi would run as a command, go through sox."""
    path, raw = shlex.quote(utterance.path), utterance.raw
    if raw and not Path(utterance.path).read_bytes().startswith((b"RIFF", b"NIST", b"fLaC")):
        form = f"-r {raw['rate']} -c {raw['channels']} -e {SOX_ENCODINGS[raw['encoding']]} --endian {raw['endian']}"
        return f"tail -c +{raw['header_bytes'] + 1} {path} | sox -t raw {form} - -t wav -e signed-integer -b 16 - |"
    return f"sox {path} -t wav - |" if utterance.path.rstrip().endswith("|") else utterance.path


def _trial_lines(split: Split) -> str:
    trials = split.trials
    models, tests = ([kaldi_token(name) for name in names.tolist()] for names in (trials.models, trials.tests))
    rows = zip(trials.model_index.tolist(), trials.test_index.tolist(), trials.target.tolist(), strict=True)
    return "".join(f"{models[model]} {tests[test]} {'' if target else 'non'}target\n" for model, test, target in rows)

"""The configuration keys that say where the speech is and how to read it."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from locutor.options import Options

Layout = Literal[
    "auto", "manifest", "kaldi", "lhotse", "tree", "pattern", "librispeech", "librispeech-protocol", "ahumada",
    "voxceleb", "timit", "vctk", "cn-celeb", "common-voice", "voxforge",
]  # fmt: skip


def _names_a_speaker(pattern: str) -> str:
    try:
        groups = re.compile(pattern).groupindex
    except re.error as error:
        raise ValueError(f"this is not a regular expression: {error}.") from None
    if "speaker" not in groups:
        raise ValueError(r"the pattern needs a group named speaker, such as (?P<speaker>\d+).")
    return pattern


Pattern = Annotated[str, AfterValidator(_names_a_speaker)]


class RawFormat(Options):
    """How to read audio that has no standard header."""

    rate: int = Field(default=16000, ge=4000, le=384000, description="Samples per second.")
    encoding: Literal["PCM_16", "PCM_24", "PCM_32", "PCM_S8", "PCM_U8", "FLOAT", "ULAW", "ALAW"] = Field(
        default="PCM_16", description="How each sample is stored."
    )
    endian: Literal["little", "big"] = Field(default="little", description="Byte order.")
    channels: int = Field(default=1, ge=1, le=64, description="Interleaved channels.")
    header_bytes: int = Field(default=0, ge=0, description="Bytes to pass over at the start of each file.")


class AhumadaOptions(Options):
    """How Ahumada and its sister corpus Gaudi name and store their files."""

    pattern: Pattern = Field(
        default=r"(?i)(?:^|/)(?P<speaker>\d{3})(?P<session>[MT]\d)(?P<task>[A-Z])(?P<item>\d\d)\.\w+$",
        description="File names such as 003T1D00.WAV: speaker, session code, task and item.",
    )
    sessions: dict[str, str] = Field(
        default={"M4": "M1", "M5": "M2", "M6": "M3"},
        description="Session codes that are another microphone at the same sitting, and so the same session.",
    )
    microphone: RawFormat = Field(
        default=RawFormat(rate=16000, header_bytes=20), description="M files with no known header."
    )
    telephone: RawFormat = Field(
        default=RawFormat(rate=8000, header_bytes=20), description="T files with no known header."
    )
    sex: Literal["m", "f"] = Field(
        default="m", description="The sex of the speakers, unless the pattern has a group for it."
    )
    measurements: str | None = Field(
        default=None,
        description="A table of speaker, session, snr_db, attenuation_db and sensitivity_db for the T sessions.",
    )


class SampleOptions(Options):
    """The size of the built-in corpus of synthetic voices."""

    targets: int = Field(default=50, ge=2, le=2000, description="Speakers who are enrolled and tested.")
    background: int = Field(default=60, ge=2, le=2000, description="Speakers who train the models.")
    sessions: int = Field(default=3, ge=1, le=20, description="Sessions per speaker.")
    utterances: int = Field(default=2, ge=1, le=20, description="Utterances per session. An enrolment has one more.")
    seconds: float = Field(default=3.5, ge=1, le=60, description="The length of an utterance.")
    seed: int = Field(default=0, description="Another seed gives other voices.")


class CorpusSettings(Options):
    """Top-level configuration keys."""

    corpus: str = Field(
        default="sample", min_length=1, description="sample (synthetic voices), librispeech (a download), or a path."
    )
    layout: Layout = Field(
        default="auto", description="How the corpus is laid out. auto recognises it from the folder."
    )
    pattern: Pattern | None = Field(
        default=None, description="A regular expression over file paths. Its named groups become manifest columns."
    )
    raw: RawFormat | None = Field(default=None, description="The format of audio files that have no standard header.")
    channel: int | None = Field(
        default=None,
        ge=0,
        description="The channel, from 0, of each multichannel file for which the corpus names none.",
    )
    ahumada: AhumadaOptions = Field(
        default=AhumadaOptions(), description="File names and formats of the Ahumada corpus."
    )
    trials: str | None = Field(
        default=None, description="A trial list (Kaldi, VoxCeleb or ALIZE NDX), scored as given."
    )
    enrolment: str | None = Field(
        default=None, description="A list of models, each followed by the utterances that enrol it."
    )
    background: str | None = Field(default=None, description="A separate corpus that trains the models.")
    allow_commands: bool = Field(
        default=False, description="Run the shell commands in a Kaldi wav.scp. Read them first."
    )
    on_bad_audio: Literal["refuse", "skip"] = Field(
        default="refuse", description="skip drops unusable recordings, and counts them in the results."
    )
    sample: SampleOptions = Field(default=SampleOptions(), description="The size of the built-in sample.")
    librispeech_url: str = Field(
        default="https://www.openslr.org/resources/12", description="Where corpus=librispeech downloads its archives."
    )

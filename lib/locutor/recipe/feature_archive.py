"""A corpus's features as a Kaldi archive."""

from collections.abc import Iterator
from pathlib import Path

import kaldiio
import numpy as np
from threadpoolctl import threadpool_limits

from locutor.arrays import Array
from locutor.corpus.kaldi_folders import kaldi_token
from locutor.errors import Refusal
from locutor.files import atomically, write_text
from locutor.io.utterance import Utterance
from locutor.methods.step import Resources, Unavailable
from locutor.pipeline.audio_input import load_audio
from locutor.pipeline.chain import Chain, Link, prune, source_facts
from locutor.pipeline.routes import Pipeline
from locutor.progress import in_threads
from locutor.recipe.choice import Choice
from locutor.recipe.views import chain_of

FRAMES = {"frames"}


def write_features(choice: Choice, folder: Path) -> int:
    """Write `feats.ark`, `feats.scp` and `utt2spk` for every utterance, heard as a test. Returns how many."""
    chain, ark = _front_end(choice), (folder / "feats.ark").absolute()
    utterances = sorted(choice.corpus.utterances.values(), key=lambda each: kaldi_token(each.id))
    keys, entering, index = [kaldi_token(each.id) for each in utterances], source_facts(chain.links, FRAMES), []

    def frames_of(utterance: Utterance) -> Array:
        return next(chain.run([load_audio(utterance, entering)], FRAMES))["frames"].astype(np.float32)

    with atomically(ark) as partial, partial.open("wb") as file, threadpool_limits(1):
        for key, frames in zip(keys, in_threads("Extracting features", frames_of, utterances), strict=True):
            index.append(f"{key} {ark}:{file.tell() + len(key.encode()) + 1}\n")
            kaldiio.save_ark(file, {key: frames})
        (folder / "feats.scp").unlink(missing_ok=True)  # an older index must never point into the new archive
    write_text(folder / "utt2spk", "".join(_speaker_lines(keys, utterances)))
    write_text(folder / "feats.scp", "".join(index))
    return len(keys)


def _speaker_lines(keys: list[str], utterances: list[Utterance]) -> Iterator[str]:
    return (f"{key} {kaldi_token(each.speaker)}\n" for key, each in zip(keys, utterances, strict=True))


def _front_end(choice: Choice) -> Chain:
    """Only a front end that is trained, or a simulated condition, needs the corpus to have a protocol."""
    system = choice.system
    if system.members:
        raise Refusal("a fusion has a front end for each member. Name one member with --system.")
    links = system.links()
    front = prune(links[: [link.place for link in links].index("ubm")], FRAMES)
    try:
        if not any(link.step.training_inputs() for link in front) and not any(choice.asked_corruptions.values()):
            pipeline = Pipeline(system, Resources(system.working_rate(choice.corpus.rate)))
            pipeline.check(set.intersection(*(set(each.labels) for each in choice.corpus.utterances.values())))
            return Chain.prepare(_route(pipeline), {})
        choice.planner.check(choice.variant, choice.corruptions)
        staging = choice.planner.staging(system, system, choice.corruptions, choice.planner.sets[0])
    except Unavailable as absence:
        raise Refusal(str(absence)) from None
    choice.make(packed := staging.packed(_route(staging.pipeline)))
    return chain_of(packed)


def _route(pipeline: Pipeline) -> tuple[Link, ...]:
    return pipeline.routes("test", "test", [()], FRAMES, before="ubm")[0]

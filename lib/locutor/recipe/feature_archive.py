"""A corpus's features as a Kaldi archive."""

from collections.abc import Sequence
from pathlib import Path

import kaldiio
import numpy as np
from threadpoolctl import threadpool_limits

from locutor.arrays import Array
from locutor.corpus.kaldi_folders import kaldi_token
from locutor.engine.fingerprints import digest
from locutor.errors import Refusal
from locutor.io.utterance import Utterance
from locutor.methods.step import Resources, Unavailable
from locutor.owned import Ledger, Origin, publishing, refuse_conflicts
from locutor.pipeline.audio_input import load_audio
from locutor.pipeline.chain import Chain, Link, prune, source_facts
from locutor.pipeline.routes import Pipeline
from locutor.progress import in_threads
from locutor.recipe.destinations import run_origin
from locutor.recipe.single_system import SingleSystem

FRAMES = {"frames"}
FILES = ("feats.ark", "feats.scp", "utt2spk")


def write_features(chosen: SingleSystem, folder: Path) -> int:
    """Write `feats.ark`, `feats.scp` and `utt2spk` for every utterance, heard as a test. Returns how many."""
    run, overwrite = run_origin(chosen.study), chosen.arguments.overwrite
    system = repr((chosen.system.settings(), chosen.asked_condition))
    origin = Origin(digest(run.content + system), digest(run.location + system))
    if not overwrite:
        refuse_conflicts(folder, FILES, origin)
    utterances = sorted(chosen.study.corpus.utterances.values(), key=lambda each: kaldi_token(each.id))
    chain = _front_end(chosen)
    with publishing(folder, Ledger(origin), overwrite) as fresh:
        _write(chain, utterances, fresh, (folder / "feats.ark").absolute())
    return len(utterances)


def _write(chain: Chain, utterances: Sequence[Utterance], folder: Path, final_ark: Path) -> None:
    keys, entering, index = [kaldi_token(each.id) for each in utterances], source_facts(chain.links, FRAMES), []

    def frames_of(utterance: Utterance) -> Array:
        return next(chain.run([load_audio(utterance, entering)], FRAMES))["frames"].astype(np.float32)

    with (folder / "feats.ark").open("wb") as file, threadpool_limits(1):
        for key, frames in zip(keys, in_threads("Extracting features", frames_of, utterances), strict=True):
            index.append(f"{key} {final_ark}:{file.tell() + len(key.encode()) + 1}\n")
            kaldiio.save_ark(file, {key: frames})
    speakers = (f"{key} {kaldi_token(each.speaker)}\n" for key, each in zip(keys, utterances, strict=True))
    (folder / "utt2spk").write_text("".join(speakers), encoding="utf-8")
    (folder / "feats.scp").write_text("".join(index), encoding="utf-8")


def _front_end(chosen: SingleSystem) -> Chain:
    """Only a front end that is trained, or a simulated condition, needs the corpus to have a protocol."""
    system, corpus = chosen.system, chosen.study.corpus
    if system.members:
        raise Refusal("a fusion has a front end for each member. Name one member with --system.")
    links = system.links()
    front = prune(links[: [link.place for link in links].index("ubm")], FRAMES)
    try:
        if not any(link.step.training_inputs() for link in front) and not any(chosen.asked_condition.values()):
            [pipeline] = Pipeline.of_parts(system, Resources(corpus.rate), {})
            pipeline.check(set.intersection(*(set(each.labels) for each in corpus.utterances.values())))
            return Chain.prepare(_route(pipeline), {})
        planner = chosen.planner
        planner.check(system, chosen.condition)
        [pipeline] = planner.pipelines(system, chosen.condition)
        steps = planner.member(pipeline, planner.sets[0]).with_models(_route(pipeline))
    except Unavailable as absence:
        raise Refusal(str(absence)) from None
    return steps.chain(chosen.compute(list(steps.fitted.values())))


def _route(pipeline: Pipeline) -> tuple[Link, ...]:
    return pipeline.routes("test", "test", [()], FRAMES, before="ubm")[0]

"""The race from audio to a pretrained network's vectors."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile

from locutor.arrays import Array
from locutor.benchmark.kaldi import Kaldi
from locutor.benchmark.race import Contestant, Race
from locutor.benchmark.workload import RATE
from locutor.embedding.network import SpeakerNetwork
from locutor.embedding.quantising import quantise
from locutor.io.audio import read_file
from locutor.subspace.projections import unit_length

FILES = 20


def embedding_races(kaldi: Kaldi, model: Path, paths: Sequence[Path]) -> Iterator[Race]:
    """Networks are loaded beforehand. A disagreement is 1 less the least cosine.

    sherpa-onnx has a front end of its own, so our vectors are held to those of Kaldi's filter bank, and it need only
    come near them.
    """
    import sherpa_onnx

    timed, others = paths[:: len(paths) // FILES][:FILES], paths[1 :: len(paths) // FILES]
    quantise(model, kaldi.folder / "8-bit.onnx", [read_file(path)[0] for path in others])
    config = sherpa_onnx.SpeakerEmbeddingExtractorConfig(model=str(model), num_threads=1)
    extractor = sherpa_onnx.SpeakerEmbeddingExtractor(config)

    def by_sherpa(path: Path) -> Array:
        stream = extractor.create_stream()
        stream.accept_waveform(RATE, soundfile.read(path, dtype="float32")[0])
        stream.input_finished()
        return extractor.compute(stream)

    reference = _from_kaldi(kaldi, SpeakerNetwork.open(model), timed)
    peers = {"sherpa-onnx": Contestant(lambda: [by_sherpa(path) for path in timed])}
    for stage, path, tolerance in (("embedding", model, 1e-4), ("embedding-8-bit", kaldi.folder / "8-bit.onnx", 0.05)):
        ours = _contestant(SpeakerNetwork.open(path), timed)
        if (departure := _departure(ours.run(), reference)) > tolerance:
            raise AssertionError(f"{stage}: the vectors depart from the reference by {departure}, beyond {tolerance}.")
        work = f"{FILES} ten-second WAV files, {model.stem}" + ", in 8 bits on our side alone" * (path != model)
        yield Race(stage, work, ours, peers, _departure, 0.25)


def _contestant(network: SpeakerNetwork, paths: Sequence[Path]) -> Contestant:
    return Contestant(lambda: np.array([network.embed(read_file(path)[0], 30) for path in paths]))


def _from_kaldi(kaldi: Kaldi, network: SpeakerNetwork, paths: Sequence[Path]) -> Array:
    (kaldi.folder / "network.scp").write_text("".join(f"{path.stem} {path.name}\n" for path in paths))
    window = "hamming" if network.front_end.window is np.hamming else "povey"
    kaldi.run(f"compute-fbank-feats --dither=0 --num-mel-bins=80 --window-type={window} scp:network.scp ark:bands")
    shift = 2 * np.log(network.front_end.full_scale / 32768)  # Kaldi's samples are integers, so its floor lies lower
    bands = (np.maximum(each + shift, np.log(np.finfo(np.float32).eps)) for each in kaldi.read_ark("bands"))
    return np.array([network.session.run(None, network.inputs(each.astype(np.float32)))[0][0] for each in bands])


def _departure(ours: Array, theirs: Array) -> float:
    return float(1 - np.vecdot(unit_length(ours), unit_length(theirs)).min())

"""A copy of a network whose convolutions work on 8-bit integers, by ONNX Runtime's static quantisation."""

import logging
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np

from locutor.arrays import Array
from locutor.embedding.front_ends import RATE
from locutor.embedding.network import SpeakerNetwork
from locutor.errors import Refusal
from locutor.files import atomically
from locutor.subspace.projections import unit_length

SECONDS = 3  # of each signal that sets the ranges
COMPARED = 10  # other signals, on which the two networks are compared
FIRST_OPSET = 13  # that has a scale for each channel
OPERATIONS = ["Conv", "Relu"]  # with the pooling and the normalisations too, CAM++'s vectors lose their direction


def quantise(source: Path, target: Path, signals: Sequence[Array], front_end: str = "auto") -> float:
    """Some of the `signals`, at 16 kHz, show how large the numbers in each layer get.

    Returns the least cosine between the two networks' vectors of the others.
    """
    network = SpeakerNetwork.open(source, front_end)
    _check(source)
    if not (compared := min(COMPARED, len(signals) // 2)):
        raise Refusal("quantising needs at least two recordings, and does best with fifty. Add some.")
    inputs = (network.inputs(network.front_end.log_bands(each[: SECONDS * RATE])) for each in signals[:-compared])
    with atomically(target) as partial:
        _convert(source, partial, inputs)
        copy = SpeakerNetwork.open(partial, front_end)
        vectors = (np.array([each.embed(x, 30) for x in signals[-compared:]]) for each in (network, copy))
        return float(np.vecdot(*map(unit_length, vectors)).min())


def _check(source: Path) -> None:
    if not find_spec("onnx"):
        raise Refusal("quantising needs the package onnx. Install it, or locutor with its extra `quantise`.")
    import onnx

    model = onnx.load(source, load_external_data=False)
    operations = {node.op_type for node in model.graph.node}
    opset = max(each.version for each in model.opset_import if each.domain in ("", "ai.onnx"))
    if any("quantize" in name.lower() for name in operations):
        raise Refusal(f"{source}: this network is quantised already. Give the original.")
    if "Conv" not in operations:
        raise Refusal(f"{source}: this network has no convolutions, which are all that is quantised. Use it as it is.")
    if opset < FIRST_OPSET:
        raise Refusal(f"{source}: this network has opset {opset}. Export it with opset {FIRST_OPSET} or later.")


def _convert(source: Path, target: Path, inputs: Iterator[dict[str, Array]]) -> None:
    from onnxruntime import quantization

    logging.disable(logging.WARNING)  # it remarks on each layer that it passes over
    try:
        with TemporaryDirectory() as folder:
            quantization.quant_pre_process(source, simplified := Path(folder, "in.onnx"), skip_symbolic_shape=True)
            quantization.quantize_static(
                simplified,
                target,
                SimpleNamespace(get_next=lambda: next(inputs, None)),
                op_types_to_quantize=OPERATIONS,
                per_channel=True,
                reduce_range=True,  # 7-bit weights, whose products cannot overflow on a processor without VNNI
                activation_type=quantization.QuantType.QUInt8,
            )
    finally:
        logging.disable(logging.NOTSET)

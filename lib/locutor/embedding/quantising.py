"""A copy of a network whose convolutions work on 8-bit integers, by ONNX Runtime's static quantisation."""

import logging
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from locutor.arrays import Array
from locutor.embedding.front_ends import RATE
from locutor.embedding.network import SpeakerNetwork
from locutor.errors import Refusal
from locutor.files import atomically

SECONDS = 3  # of each signal
OPERATIONS = ["Conv", "Relu"]  # with the pooling and the normalisations too, CAM++'s vectors lose their direction


def quantise(source: Path, target: Path, signals: Iterable[Array], front_end: str = "auto") -> None:
    """The `signals`, at 16 kHz, show how large the numbers in each layer get."""
    if not find_spec("onnx"):
        raise Refusal("quantising needs the package onnx. Install it, or locutor with its extra `quantise`.")
    network = SpeakerNetwork.open(source, front_end)
    from onnxruntime import quantization

    inputs = (network.inputs(network.front_end.log_bands(each[: SECONDS * RATE])) for each in signals)
    with TemporaryDirectory() as folder, atomically(target) as partial:
        logging.disable(logging.WARNING)  # it remarks on each layer that it passes over
        try:
            quantization.quant_pre_process(source, simplified := Path(folder, "in.onnx"), skip_symbolic_shape=True)
            quantization.quantize_static(
                simplified,
                partial,
                SimpleNamespace(get_next=lambda: next(inputs, None)),
                op_types_to_quantize=OPERATIONS,
                per_channel=True,
                reduce_range=True,  # 7-bit weights, whose products cannot overflow on a processor without VNNI
                activation_type=quantization.QuantType.QUInt8,
            )
        finally:
            logging.disable(logging.NOTSET)

"""A speaker network in an ONNX file, from samples to one vector."""

import os
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from locutor.arrays import Array
from locutor.embedding.front_ends import BANDS, CENTRES_HZ, FRAMING, FRONT_ENDS, RATE, NetworkFrontEnd
from locutor.errors import Refusal

Device = Literal["cpu", "cuda"]
PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
FEWEST_FRAMES = 30  # a network pools a deviation over a fraction of its frames, so fewer than these are repeated


@dataclass(frozen=True)
class BandGains:
    """What an enhancer or a repair did to a signal, on any filter bank and at any frame rate."""

    logs: Array  # (steps, bands) natural logs of the factors on the energies; the steps divide the signal evenly
    centres_hz: Array

    def at(self, positions: Array) -> Array:
        """(positions, 80) on the network's own bands, at fractions of the signal's length."""
        interpolation = np.array([np.interp(CENTRES_HZ, self.centres_hz, x) for x in np.eye(len(self.centres_hz))])
        return self.logs[(positions * len(self.logs) + 1e-6).astype(int)] @ interpolation.astype(np.float32)


@dataclass(frozen=True)
class SpeakerNetwork:
    session: Any  # ONNX Runtime's
    front_end: NetworkFrontEnd

    @classmethod
    def open(cls, path: Path, front_end: str = "auto", device: Device = "cpu") -> Self:
        session = _session(path, device)
        inputs, metadata = session.get_inputs(), session.get_modelmeta().custom_metadata_map
        shapes = [each.shape for each in (*inputs, session.get_outputs()[0])]
        fits = [*map(len, shapes)] == [3, 2] and shapes[0][2] == BANDS and not isinstance(shapes[0][1], int)
        if not fits or inputs[0].type != "tensor(float)" or metadata.get("sample_rate", str(RATE)) != str(RATE):
            raise Refusal(
                f"{path}: the front end of this network is unknown. It takes {' and '.join(map(str, shapes[:-1]))} at "
                f"{metadata.get('sample_rate', RATE)} Hz, and gives {shapes[-1]}. Use a network of 3D-Speaker or "
                f"WeSpeaker, from any number of frames of {BANDS} bands at {RATE} Hz to one vector."
            )
        return cls(session, FRONT_ENDS[_family(path, session) if front_end == "auto" else front_end])

    def embed(self, samples: Array, window_seconds: float, gains: BandGains | None = None) -> Array:
        """The vector of samples at 16 kHz. A long signal gives the mean over equal windows, in bounded memory."""
        count = FRAMING.count(len(samples))
        windows = int(np.ceil(count * FRAMING.shift / RATE / window_seconds))
        vectors = []
        for first, end in pairwise(np.linspace(0, count, windows + 1).astype(int)):
            starts = np.arange(first, end) * FRAMING.shift
            frames = self.front_end.log_bands(samples[starts[0] : starts[-1] + FRAMING.length])
            frames = frames + gains.at(starts / len(samples)) if gains else frames
            vectors.append(self.session.run(None, self.inputs(frames))[0][0])
        return np.mean(vectors, axis=0)

    def inputs(self, frames: Array) -> dict[str, Array]:
        """Log bands as the network takes them."""
        frames = np.resize(frames - frames.mean(axis=0), (max(len(frames), FEWEST_FRAMES), BANDS))
        return {self.session.get_inputs()[0].name: frames[None]}


def _session(path: Path, device: Device) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # its official builds would report their use to Microsoft
    import onnxruntime
    from onnxruntime.capi import onnxruntime_pybind11_state as errors

    no_gpu = Refusal(
        "vector.device: ONNX Runtime cannot use a GPU here. Install `onnxruntime-gpu` in place of `onnxruntime`, with "
        "the CUDA libraries that it asks for, or set `device: cpu`."
    )
    if (provider := PROVIDERS[device]) not in onnxruntime.get_available_providers():
        raise no_gpu
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # jobs run side by side, and a vector must not depend on the number of cores
    options.log_severity_level = 3
    try:
        session = onnxruntime.InferenceSession(path, options, providers=[provider])
    except (errors.InvalidProtobuf, errors.InvalidArgument, errors.InvalidGraph, errors.Fail) as error:
        cause = str(error).rpartition(" : ")[2].strip()
        raise Refusal(f"{path}: this is not an ONNX network that can be run ({cause:.200}). Copy it again.") from None
    if provider not in session.get_providers():  # it falls back to the processor when CUDA does not start
        raise no_gpu
    return session


def _family(path: Path, session: Any) -> str:
    """As the file's metadata states it, or else by the names of its input and output."""
    ports = session.get_inputs()[0].name, session.get_outputs()[0].name
    by_ports = next((name for name, each in FRONT_ENDS.items() if each.ports == ports), None)
    stated = session.get_modelmeta().custom_metadata_map.get("framework")
    if (family := stated or by_ports) in FRONT_ENDS:
        return family
    evidence = f"It comes from '{stated}'" if stated else f"It has the input '{ports[0]}' and the output '{ports[1]}'"
    raise Refusal(
        f"{path}: the front end of this network is unknown. {evidence}. If it was trained on the features of "
        f"{' or '.join(FRONT_ENDS)}, set `vector.front_end`, or --front-end for `quantise`, to that name."
    )

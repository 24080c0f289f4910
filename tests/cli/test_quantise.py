from contextlib import chdir

import numpy as np
import onnx
from onnx import helper, numpy_helper

from locutor.embedding.network import SpeakerNetwork
from tiny_networks import WEIGHTS, tiny_network


def convolutional_network(path):
    model = onnx.load(tiny_network(path, ports=("in", "out"), framework="wespeaker"))
    del model.graph.node[:]
    model.graph.node.extend(
        [
            helper.make_node("Transpose", ["in"], ["bands"], perm=[0, 2, 1]),
            helper.make_node("Conv", ["bands", "weights"], ["linear"]),
            helper.make_node("Relu", ["linear"], ["hidden"]),
            helper.make_node("ReduceMean", ["hidden"], ["out"], axes=[2], keepdims=0),
        ]
    )
    model.graph.initializer[0].CopyFrom(numpy_helper.from_array(WEIGHTS.T[:, :, None], "weights"))
    onnx.save(model, path)
    return path


def test_the_copy_has_integer_weights_the_same_front_end_and_nearly_the_same_vectors(locutor, tiny, tmp_path, rng):
    source, out = convolutional_network(tmp_path / "exact.onnx"), tmp_path / "fast.onnx"
    with chdir(tmp_path):
        assert "cosine of" in locutor("quantise", tiny, "--model", source, "--out", out).out
        assert "exists" in locutor("quantise", tiny, "--model", source, "--out", out, status=2).err
        assert "inputs" in locutor("quantise", tiny, "--model", source, "--out", source, "--replace", status=2).err
    weights = max(onnx.load(out).graph.initializer, key=lambda each: np.prod(each.dims))
    assert weights.data_type == onnx.TensorProto.INT8
    exact, fast = map(SpeakerNetwork.open, (source, out))
    assert fast.front_end == exact.front_end
    samples = (0.1 * rng.standard_normal(32000) * np.sin(np.arange(32000) / 900)).astype(np.float32)
    np.testing.assert_allclose(fast.embed(samples, 30), exact.embed(samples, 30), rtol=0.05)

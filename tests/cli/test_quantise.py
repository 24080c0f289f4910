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


def test_a_network_that_cannot_be_quantised_is_named_and_leaves_the_earlier_copy(locutor, tiny, tmp_path):
    old = onnx.load(source := convolutional_network(tmp_path / "exact.onnx"))
    old.opset_import[0].version = 11
    onnx.save(old, tmp_path / "old.onnx")
    tiny_network(tmp_path / "linear.onnx")
    (out := tmp_path / "out.onnx").write_text("earlier")
    with chdir(tmp_path):
        locutor("quantise", tiny, "--model", source, "--out", "fast.onnx")
        for name, cause in {"old": "opset 11", "linear": "no convolutions", "fast": "quantised already"}.items():
            message = locutor("quantise", tiny, "--model", f"{name}.onnx", "--out", out, "--replace", status=2).err
            assert f"{name}.onnx: " in message
            assert cause in message
    assert out.read_text() == "earlier"

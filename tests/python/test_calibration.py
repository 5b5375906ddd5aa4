"""F32 models that the library quantises itself."""

import json

import numpy as np
import onnx
import pytest

import resnet_twin
from benchmarks.library import Graph, call
from onnx_models import Model, reference
from quantized_models import floats_in_plan

QASYMM8, QASYMM8_SIGNED = 4, 5
IMAGENET = ("--fit=crop", "--mean=0.485,0.456,0.406", "--std=0.229,0.224,0.225")


def calibrated(context, contents, precision, *samples):
    graph = Graph(context, contents)
    for sample in samples:
        graph(sample)
        call("ac_graph_calibrate", graph)
    call("ac_graph_set_precision", graph, precision)
    return graph


def error_of(graph, contents, sample):
    (expected,) = reference(contents)(sample)
    return np.abs(graph(sample)[0] - expected).max() / np.ptp(expected)


def convolve(m, x, inputs, outputs, scales=1):
    weights = m.noise(outputs, inputs, 3, 3, scale=(9 * inputs) ** -0.5) * np.float32(scales)
    return m.Conv(x, weights, m.noise(outputs, scale=0.2), pads=[1] * 4)


def gated(m, x):
    x = convolve(m, x, 4, 8)
    x = m.Mul(x, m.Sigmoid(x))
    x = m.Mul(x, m.Sigmoid(convolve(m, m.GlobalAveragePool(x), 8, 8)))
    return convolve(m, m.HardSwish(m.Add(x, convolve(m, x, 8, 8))), 8, 3)


def decoder(m, x):
    y = m.Relu(convolve(m, m.MaxPool(x, kernel_shape=[2, 2], strides=[2, 2]), 4, 6))
    y = m.ConvTranspose(y, m.noise(6, 4, 2, 2, scale=0.4), m.noise(4), strides=[2, 2])
    return convolve(m, m.Sub(m.Concat(x, y, axis=1), m.noise(8, 1, 1)), 8, 3)


def uneven_channels(m, x):
    """One scale for all the weights would lose most channels, and one has only its bias."""
    scales = np.array([0, 1e-3, 1e-2, 1, 30, 1e-4])
    x = m.Conv(
        x, m.noise(6, 4, 1, 1) * np.float32(scales[:, None, None, None]), np.float32(scales == 0)
    )
    variance = np.float32(np.where(scales, scales, 1) ** 2)
    return m.BatchNormalization(
        x, m.noise(6), m.noise(6), np.zeros(6, "f4"), variance, epsilon=1e-12
    )


def with_a_float_layer(m, x):
    x = m.InstanceNormalization(convolve(m, x, 4, 8), m.noise(8), m.noise(8))
    return m.Softmax(m.MatMul(x, m.noise(8, 5, scale=0.3)))


NETWORKS = {
    gated: ["dequantization"],
    decoder: ["pooling", "dequantization"],
    uneven_channels: ["dequantization"],
    with_a_float_layer: ["dequantization", "instance_normalization", "dequantization", "softmax"],
}


@pytest.mark.parametrize("precision", [QASYMM8, QASYMM8_SIGNED])
@pytest.mark.parametrize("build", NETWORKS)
def test_networks_stay_close(context, native, tmp_path, build, precision):
    m = Model()
    contents = m.bytes(build(m, m.input(m.noise(2, 4, 8, 8))))
    graph = calibrated(context, contents, precision, *m.feeds)
    assert 1e-4 < error_of(graph, contents, *m.feeds) < 0.03

    (tmp_path / "model.onnx").write_bytes(contents)
    kind = "QASYMM8" if precision == QASYMM8 else "QASYMM8_SIGNED"
    assert floats_in_plan(native, tmp_path / "model.onnx", f"--type={kind}") == NETWORKS[build]


def test_ranges_widen_and_outlast_a_size(context):
    m = Model()
    contents = m.bytes(decoder(m, m.input(m.noise(1, 4, 8, 8), ["n", 4, "y", "x"])))
    small, large = m.feeds[0], m.noise(3, 4, 6, 12, scale=8)
    assert error_of(calibrated(context, contents, QASYMM8, small), contents, large) > 0.2
    graph = calibrated(context, contents, QASYMM8, large, small)
    assert 1e-4 < error_of(graph, contents, large) < 0.03


def test_a_model_that_is_planned_as_it_runs(context):
    m = Model()
    x = m.Reshape(m.Relu(convolve(m, m.input(m.noise(1, 4, 8, 8)), 4, 8)), [-1, 8])
    rows = m.Compress(x, m.Greater(m.ReduceMax(x, [1], keepdims=0), -1.0), axis=0)
    contents = m.bytes(m.MatMul(rows, m.noise(8, 3)))
    assert (
        1e-4 < error_of(calibrated(context, contents, QASYMM8, *m.feeds), contents, *m.feeds) < 0.03
    )


def test_infinities_stay_in_float(context):
    m = Model()
    x = m.MatMul(m.input(m.noise(6, 6)), m.noise(6, 6, scale=0.3))
    x = m.Softmax(m.Add(x, np.triu(np.full((6, 6), -np.inf, "f4"), 1)))
    contents = m.bytes(m.MatMul(x, m.noise(6, 4)))
    assert error_of(calibrated(context, contents, QASYMM8, *m.feeds), contents, *m.feeds) < 0.03


@pytest.fixture(scope="module")
def resnet18(trained_weights, tmp_path_factory):
    path = tmp_path_factory.mktemp("twin") / "resnet18.onnx"
    onnx.save(resnet_twin.build_model(trained_weights), path)
    return path


@pytest.mark.parametrize("photo", ["camera", "chelsea", "coffee"])
def test_resnet18_keeps_its_top_class(native, resnet18, photo):
    flags = f"--input=data/{photo}.png", "--labels=data/imagenet_labels.txt", "--json", *IMAGENET
    exact, quantized = (
        json.loads(native("arm-compute", "run", resnet18, f"--type={kind}", *flags).stdout)["top"][
            0
        ]
        for kind in ("F32", "QASYMM8")
    )
    assert quantized["id"] == exact["id"]
    assert quantized["score"] != exact["score"]

"""Winograd and FFT are not chosen where their rounding errors would show."""

import re

import numpy as np
import pytest
from onnx import TensorProto

from onnx_models import Model, reference
from run_tests import POCL

CHANNELS = 64  # with fewer, OpenCL would not choose Winograd anyway


def mask(channels):
    values = np.ones((1, channels, 40, 40), np.float32)
    values[:, :, 9:30, 7:29] = 0
    return values


def trained(model, size=3):
    return np.abs(model.noise(CHANNELS, CHANNELS, size, size))


@pytest.fixture(params=["NEON", "CL"])
def run(request, native, tmp_path):
    """Gives the output, and the implementation of each convolution."""

    def call(model, output, *flags):
        (tmp_path / "model.onnx").write_bytes(model.bytes(output))
        np.save(tmp_path / "x.npy", model.feeds[0])
        flags += (f"--input={tmp_path}/x.npy", f"--output={tmp_path}", f"--target={request.param}")
        env = POCL | {"AC_VERBOSE": "1"}
        log = native("arm-compute", "run", tmp_path / "model.onnx", *flags, env=env).stderr
        return np.load(tmp_path / "0.npy"), re.findall(r",convolution,(\w+)", log)

    return call


def assert_same_zeros(model, output, ours):
    (expected,) = reference(model.bytes(output))(*model.feeds)
    np.testing.assert_array_equal(ours == 0, expected == 0)
    np.testing.assert_allclose(ours, expected, rtol=1e-5)


SENSITIVE_STEPS = {
    "comparison": lambda m, y: m.Greater(m.Reshape(m.Relu(y), [-1]), 0.0),
    "equality": lambda m, y: m.Equal(m.ReduceMax(y, [1]), 0.0),
    "rounding": lambda m, y: m.Sign(m.Ceil(y)),
    "cast": lambda m, y: m.Cast(y, to=TensorProto.BOOL),
    "divisor": lambda m, y: m.Div(1e-6, m.Add(y, 1e-6)),
    "root": lambda m, y: m.Sqrt(y),
    "power": lambda m, y: m.Pow(y, 0.25),
    "threshold": lambda m, y: m.ThresholdedRelu(y, alpha=0.0),
    "norm": lambda m, y: m.LpNormalization(y, axis=1),
    "later shape": lambda m, y: m.NonZero(y),
    "second layer": lambda m, y: m.Greater(
        m.Conv(y, trained(m), np.zeros(CHANNELS, np.float32)), 0.0
    ),
}


@pytest.mark.parametrize("step", SENSITIVE_STEPS)
def test_a_result_that_reaches_a_sensitive_step(run, step):
    model = Model()
    sums = model.Conv(model.input(mask(CHANNELS)), trained(model), pads=[1] * 4)
    output = SENSITIVE_STEPS[step](model, sums)
    ours, methods = run(model, output)
    assert_same_zeros(model, output, ours)
    assert {*methods} <= {"gemm", "packed_gemm", "direct"}


@pytest.mark.parametrize(
    ("channels", "size", "scale"), [(CHANNELS, 3, 1), (CHANNELS, 3, 0.3), (8, 11, 1 / 121)]
)
def test_designed_weights(run, channels, size, scale):
    model = Model()
    weights = model.random.integers(0, 4, (channels, channels, size, size)).astype(np.float32)
    output = model.Mul(model.Conv(model.input(mask(channels)), weights), scale * 1.0)
    assert_same_zeros(model, output, run(model, output)[0])


def test_designed_weights_outside_a_graph(op):
    image = mask(CHANNELS).transpose(0, 2, 3, 1)
    (sums,) = op("convolution", image, np.ones((CHANNELS, 3, 3, CHANNELS), np.float32))
    windows = np.lib.stride_tricks.sliding_window_view(image[0, :, :, 0], (3, 3))
    np.testing.assert_array_equal(sums[0, :, :, 5], CHANNELS * windows.sum((2, 3)))


def test_trained_layers_keep_winograd_unless_it_is_turned_off(run):
    model = Model()
    y = model.Conv(model.input(mask(CHANNELS)), trained(model), pads=[1] * 4)
    assert run(model, y)[1] == ["winograd"]
    assert_same_zeros(model, y, run(model, y, "--disable=winograd")[0])

    scores = model.Conv(model.Relu(y), trained(model), model.noise(CHANNELS))
    backbone, head = run(model, model.Greater(scores, 0.5))[1]
    assert backbone == "winograd"
    assert head != "winograd"

"""RNN, GRU and LSTM against onnxruntime, with the options that ONNX's node tests leave out."""

import numpy as np
import pytest

from benchmarks.library import Graph, LibraryError
from onnx_models import Model, assert_close, reference

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
STEPS, BATCH, INPUTS, UNITS = 6, 3, 5, 19


def layer(operator, direction, options):
    m, directions = Model(14), 2 if direction == "bidirectional" else 1
    rows = GATES[operator] * UNITS
    operands = [
        m.input(m.noise(STEPS, BATCH, INPUTS)),
        m.noise(directions, rows, INPUTS, scale=0.5),
        m.noise(directions, rows, UNITS, scale=0.2),
        m.noise(directions, 2 * rows, scale=0.3),
        m.input(np.array([STEPS, 1, 4], np.int32)),
        m.input(m.noise(directions, BATCH, UNITS)),
    ]
    if operator == "LSTM":
        operands += [m.input(m.noise(directions, BATCH, UNITS)), m.noise(directions, 3 * UNITS)]
    outputs = getattr(m, operator)(
        *operands,
        outputs=3 if operator == "LSTM" else 2,
        hidden_size=UNITS,
        direction=direction,
        **options,
    )
    return m.bytes(*outputs), m.feeds


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize(
    ("operator", "options"),
    [
        ("RNN", {}),
        ("RNN", {"clip": 0.6, "activations": ["Relu"]}),
        ("GRU", {}),
        ("GRU", {"clip": 0.6}),
        ("GRU", {"linear_before_reset": 1, "activations": ["Sigmoid", "Softsign"]}),
        ("GRU", {"linear_before_reset": 1, "clip": 0.6}),
        ("LSTM", {}),
        ("LSTM", {"clip": 0.6}),
        ("LSTM", {"input_forget": 1}),
        (
            "LSTM",
            {
                "activations": ["HardSigmoid", "Tanh", "LeakyRelu"],
                "activation_alpha": [0.3, 0.1],
                "activation_beta": [0.4],
            },
        ),
    ],
)
def test_options(context, operator, options, direction):
    if direction == "bidirectional":
        options = {key: 2 * v if isinstance(v, list) else v for key, v in options.items()}
    model, feeds = layer(operator, direction, options)
    assert_close(Graph(context, model)(*feeds), reference(model)(*feeds))


def test_directions_with_different_activations_are_refused(context):
    model, feeds = layer("RNN", "bidirectional", {"activations": ["Relu", "Tanh"]})
    with pytest.raises(LibraryError, match="different activations"):
        Graph(context, model)(*feeds)


def quantized_lstm(m, direction, dtype="i1", per_channel=False, lengths=None, **changes):
    """Signed weights have 7 bits, since onnxruntime's sums saturate on AVX2."""
    directions, rows = 2 if direction == "bidirectional" else 1, 4 * UNITS
    low, each = -64 if dtype == "i1" else 64, (directions, rows)[: 1 + per_channel]
    operands = {"x": m.input(m.noise(STEPS, BATCH, INPUTS), ["steps", BATCH, INPUTS])}
    for name, depth in (("w", INPUTS), ("r", UNITS)):
        operands[name] = m.random.integers(low, low + 128, (directions, depth, rows)).astype(dtype)
    operands |= {"bias": m.noise(directions, 2 * rows, scale=0.3), "lengths": lengths}
    operands |= {name: m.noise(directions, BATCH, UNITS) for name in ("hidden", "cell")}
    operands["peepholes"] = m.noise(directions, 3 * UNITS)
    for name in "wr":
        operands[f"{name} scales"] = m.random.uniform(0.004, 0.01, each).astype("f4")
        operands[f"{name} zero points"] = np.full(each, 0 if dtype == "i1" else 125, dtype)
    options = {"hidden_size": UNITS, "direction": direction, "domain": "com.microsoft"}
    return m.bytes(*m.DynamicQuantizeLSTM(*(operands | changes).values(), outputs=3, **options))


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize("dtype", ["i1", "u1"])
@pytest.mark.parametrize("per_channel", [False, True])
def test_dynamic_quantize_lstm(context, direction, dtype, per_channel):
    m = Model()
    model = quantized_lstm(m, direction, dtype, per_channel)
    graph = Graph(context, model)
    for x in (m.feeds[0], m.noise(2, BATCH, INPUTS)):
        assert_close(graph(x), reference(model)(x))


def test_dynamic_quantize_lstm_with_lengths_is_within_its_noise(context):
    """onnxruntime's ranges leave out other steps and items beyond a length than ours do."""
    m = Model()
    model = quantized_lstm(m, "bidirectional", lengths=np.array([STEPS, 1, 4], np.int32))
    for ours, theirs in zip(
        Graph(context, model)(*m.feeds), reference(model)(*m.feeds), strict=True
    ):
        np.testing.assert_allclose(ours, theirs, atol=0.02, strict=True)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"w scales": np.ones(3, "f4")}, "weight_scales"),
        ({"r zero points": np.zeros(1, "u1")}, "recurrent_zero_points"),
        ({"w zero points": None}, "input 9"),
        ({"r": np.zeros((1, UNITS, 4 * UNITS), "f4")}, "recurrent_weights"),
    ],
)
def test_dynamic_quantize_lstm_names_what_is_wrong(context, changes, message):
    m = Model()
    with pytest.raises(LibraryError, match=message):
        Graph(context, quantized_lstm(m, "forward", **changes))(*m.feeds)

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

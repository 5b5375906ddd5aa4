"""Published speech models, and a transformer that onnxruntime has optimised."""

import numpy as np
import onnx
import onnxruntime
import pytest

from benchmarks import speech, text_models
from benchmarks.library import Context, Graph
from benchmarks.speech_models import PIPER, VOICES, piper_inputs
from onnx_models import assert_close, reference

pytestmark = pytest.mark.full


@pytest.fixture
def cache(root):
    return root / "build/benchmark"


@pytest.mark.parametrize("voice", VOICES, ids=lambda voice: voice.title)
def test_a_voice_agrees_with_onnxruntime(voice, cache):
    assert speech.checked(voice, Context(2), cache)


def test_piper_never_says_the_same_twice_but_repeats_its_sequence(context, cache):
    def say_twice():
        graph = Graph(context, PIPER.path(cache))
        return [graph(*piper_inputs(noise=0.667))[0] for _ in range(2)]

    first, second = say_twice()
    assert not np.array_equal(first, second)
    for again, expected in zip(say_twice(), (first, second), strict=True):
        np.testing.assert_array_equal(again, expected)
        assert 0.01 < again.std() < 0.3


def test_an_optimised_transformer(context, cache, tmp_path):
    path = text_models.from_hub(cache / "text/minilm.onnx", text_models.MINILM, "onnx/model.onnx")
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(saved := tmp_path / "optimized.onnx")
    onnxruntime.InferenceSession(path, options)
    operators = {node.op_type for node in onnx.load(saved).graph.node}
    assert {"BiasGelu", "FusedMatMul"} <= operators
    graph, expected = Graph(context, saved), reference(path)
    for length in (9, 40):
        ids = np.random.default_rng(length).integers(1000, 9000, (2, length))
        feeds = ids, (np.arange(length) < [[length], [6]]).astype(np.int64), np.zeros_like(ids)
        assert_close(graph(*feeds), expected(*feeds))

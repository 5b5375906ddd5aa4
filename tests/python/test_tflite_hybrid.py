"""TFLite's layers on floats with int8 or int4 weights, against LiteRT's reference kernels."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import OpResolverType

from benchmarks.library import Graph, LibraryError
from onnx_models import assert_close, summarize
from quantized_models import TfliteModel, assert_within_steps
from tflite_models import RELU6, SAME, made, reference, window


def stored(m, bits, *shape):
    if bits == 8:
        return m.operand(m.random.integers(-127, 128, shape).astype("i1"))
    tensor = m.operand(m.random.integers(0, 256, -(-np.prod(shape) // 2)).astype("u1"))
    m.graph.tensors[tensor].type, m.graph.tensors[tensor].shape = schema.TensorType.INT4, shape
    return tensor


def by_tensor(m, bits, *shape, axis=0):
    return m.scaled(stored(m, bits, *shape), 0.5 / 2**bits, 0, axis)


def by_channel(m, bits, *shape, axis=0):
    scales = m.random.uniform(0.2, 0.6, shape[axis]) / 2**bits
    return m.scaled(stored(m, bits, *shape), scales, 0, axis)


def by_block(m, bits, columns, depth, **changes):
    tensor = stored(m, bits, columns, depth)
    scales = m.operand(m.random.uniform(0.01, 0.04, (columns, depth // 32)).astype("f2"))
    fields = {"scales": scales, "zeroPoints": -1, "blockSize": 32} | changes
    m.graph.tensors[tensor].quantization = made(
        "QuantizationParameters",
        detailsType=schema.QuantizationDetails.BlockwiseQuantization,
        details=made("BlockwiseQuantization", **fields),
    )
    return tensor


WEIGHTS = [(by_tensor, 8), (by_channel, 8), (by_tensor, 4), (by_channel, 4), (by_block, 4)]


def check(context, m, output, functions=1, **options):
    contents = m.bytes(output)
    graph = Graph(context, contents)
    assert_close(graph(*m.feeds), reference(contents, *m.feeds, **options))
    assert summarize(graph).functions == functions
    return graph


@pytest.mark.parametrize(("weights", "bits"), WEIGHTS)
@pytest.mark.parametrize("is_asymmetric", [False, True])
def test_fully_connected(context, weights, bits, is_asymmetric):
    for shape, keeps_axes in (((1, 96), False), ((2, 3, 96), True), ((2, 4, 48), False)):
        m = TfliteModel("i1")
        operands = m.input(m.noise(*shape) + 0.5), weights(m, bits, 20, 96), m.noise(20)
        y = m(
            "FULLY_CONNECTED",
            *operands,
            options="FullyConnected",
            fusedActivationFunction=RELU6,
            keepNumDims=keeps_axes,
            asymmetricQuantizeInputs=is_asymmetric,
        )
        # No reference kernel takes blocks.
        optimized = {"kernels": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES}
        check(context, m, y, **optimized if weights == by_block else {})


def test_int4_rows_that_end_within_a_byte(context):
    m = TfliteModel("i1")
    x = m.input(m.noise(3, 33))
    check(context, m, m("FULLY_CONNECTED", x, by_channel(m, 4, 6, 33), None))


@pytest.mark.parametrize("weights", [by_tensor, by_channel])
@pytest.mark.parametrize("is_asymmetric", [False, True])
@pytest.mark.parametrize("batch", [(), (1, 1)])
@pytest.mark.parametrize("is_adjoint", [False, True])
def test_batch_matmul(context, weights, is_asymmetric, batch, is_adjoint):
    m = TfliteModel("i1")
    shape = (*batch, 20, 40) if is_adjoint else (*batch, 40, 20)
    operands = m.input(m.noise(2, 3, 40) + 0.5), weights(m, 8, *shape, axis=shape.index(20))
    options = {"adjY": is_adjoint, "asymmetricQuantizeInputs": is_asymmetric}
    check(context, m, m("BATCH_MATMUL", *operands, options="BatchMatMul", **options))


def floats(m, _, *shape):
    return m.noise(*shape)


@pytest.mark.parametrize(("weights", "bits"), [*WEIGHTS, (floats, 32)])
def test_embedding_lookup(context, weights, bits):
    for shape in [(7, 64)] + [(7, 3, 6)] * (weights != by_block):
        m = TfliteModel("i1")
        indices = m.input(np.array([6, 0, 3, 3], "i4"))
        y = m("EMBEDDING_LOOKUP", indices, weights(m, bits, *shape))
        graph = check(context, m, y, 1 if weights == floats else len(shape) - 1)  # and a reshape
        for index in (-1, 7):
            with pytest.raises(LibraryError, match=f"index {index} is outside axis 0, of size 7"):
                graph(np.array([0, index, 0, 0], "i4"))


def test_int4_weights_of_an_integer_layer(context):
    m = TfliteModel("i1")
    x, weights = m.image(1, 5, 5, 4), by_channel(m, 4, 6, 3, 3, 4)
    y = m.layer("CONV_2D", x, weights, m.bias(x, weights, 6), options="Conv2D", **window(SAME))
    contents = m.bytes(y)
    assert_within_steps(Graph(context, contents)(*m.feeds)[0], reference(contents, *m.feeds)[0])


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("ADD", {}, "blocks are supported only in the weights of"),
        ("FULLY_CONNECTED", {"zeroPoints": 1}, "blocks with zero points"),
        ("FULLY_CONNECTED", {"blockSize": 24}, "the block size 24"),
        ("FULLY_CONNECTED", {"blockSize": 16}, r"\[2,2\].*\[2,4\]"),
        ("FULLY_CONNECTED", {"scales": 99}, "tensor 99 is not among"),
    ],
)
def test_other_blocks_are_refused(context, name, changes, message):
    m = TfliteModel("i1")
    y = m(name, m.input(m.noise(2, 64)), by_block(m, 4, 2, 64, **changes))
    with pytest.raises(LibraryError, match=message):
        Graph(context, m.bytes(y))

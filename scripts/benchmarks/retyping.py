"""Rewrites a TFLite network of UINT8, which converters no longer write, in F32 or in int8."""

from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from benchmarks.arm_workloads import Array

Type, Operator = schema.TensorType, schema.BuiltinOperator
PER_CHANNEL_VERSION = 3


def real_values(model: Any, tensor: Any) -> Array:
    stored = bytes(model.buffers[tensor.buffer].data)
    values = np.frombuffer(stored, np.uint8 if tensor.type == Type.UINT8 else np.int32)
    levels = values.reshape(tensor.shape).astype(np.float64) - tensor.quantization.zeroPoint[0]
    return np.asarray(levels * tensor.quantization.scale[0])


def store(model: Any, tensor: Any, values: Array, scales: Array | None, axis: int = 0) -> None:
    """In F32 without scales."""
    tensor.quantization = None
    if scales is None:
        tensor.type, values = Type.FLOAT32, values.astype(np.float32)
    else:
        is_bias = tensor.type == Type.INT32
        tensor.type = Type.INT32 if is_bias else Type.INT8
        values = np.rint(values / scales).astype(np.int32 if is_bias else np.int8)
        tensor.quantization = schema.QuantizationParametersT()
        tensor.quantization.scale = scales.ravel().astype(np.float32)
        tensor.quantization.zeroPoint = np.zeros(scales.size, np.int64)
        tensor.quantization.quantizedDimension = axis
    model.buffers[tensor.buffer].data = np.frombuffer(values.tobytes(), np.uint8)


def retype_convolution(model: Any, operator: Any, axis: int, to_int8: bool) -> None:
    tensors = model.subgraphs[0].tensors
    src, weights, bias = (tensors[index] for index in operator.inputs)
    values, scales, bias_scales = real_values(model, weights), None, None
    if to_int8:
        largest = np.abs(values).max(tuple({0, 1, 2, 3} - {axis}), keepdims=True)
        scales = np.maximum(largest, largest.max() / 100) / 127
        bias_scales = scales.ravel() * src.quantization.scale[0]
        model.operatorCodes[operator.opcodeIndex].version = PER_CHANNEL_VERSION
    elif tensors[operator.outputs[0]].quantization.zeroPoint[0] == 0:  # the range did the clamping
        operator.builtinOptions.fusedActivationFunction = schema.ActivationFunctionType.RELU6
    store(model, weights, values, scales, axis)
    store(model, bias, real_values(model, bias), bias_scales)


def retype(source: Path, path: Path, to_int8: bool) -> None:
    model = schema.ModelT.InitFromPackedBuf(source.read_bytes(), 0)
    output_axes = {Operator.CONV_2D: 0, Operator.DEPTHWISE_CONV_2D: 3}
    for operator in model.subgraphs[0].operators:
        code = model.operatorCodes[operator.opcodeIndex]
        if (kind := max(code.builtinCode, code.deprecatedBuiltinCode)) in output_axes:
            retype_convolution(model, operator, output_axes[kind], to_int8)
    for tensor in model.subgraphs[0].tensors:
        if tensor.type == Type.UINT8 and to_int8:
            tensor.type = Type.INT8
            tensor.quantization.zeroPoint = tensor.quantization.zeroPoint - 128
        elif tensor.type == Type.UINT8:
            tensor.type, tensor.quantization = Type.FLOAT32, None
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    path.write_bytes(builder.Output())

"""Us and the peers, each set up for F32 and for the latency of one input.

An engine imports its library only when asked, so that a process can load just one. As a program,
this converts a model for a peer and runs it once, which keeps a crash out of the benchmark.
"""

import importlib.util
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.library import Array, Context, Graph, read


@dataclass
class Runner:
    """`run` is what is timed, and `result` gives the first output."""

    run: Callable[[], object]
    result: Callable[[], Array]


def ours(model: Path, threads: int, image: Array) -> Runner:
    graph = Graph(Context(threads), model)
    graph.write(image)
    return Runner(graph.run, lambda: read(graph.ends("output")[0]))


def onnxruntime_session(model: Path | bytes, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Its workers spin during a run, as by default, but not on into another engine's.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # On x86 without VNNI, its int8 sums otherwise saturate at 16 bits.
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def onnxruntime(model: Path, threads: int, image: Array) -> Runner:
    session = onnxruntime_session(model, threads)
    feed = {session.get_inputs()[0].name: image}
    outputs: list[Array] = []

    def run() -> None:
        outputs[:] = session.run(None, feed)

    return Runner(run, lambda: outputs[0])


def openvino(model: Path, threads: int, image: Array) -> Runner:
    # Without this package, which would report to Intel, OpenVINO uses a stub.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_PRECISION_HINT": "f32",
        "INFERENCE_NUM_THREADS": threads,
    }
    request = openvino.Core().compile_model(model, "CPU", settings).create_infer_request()
    request.get_input_tensor().data[...] = image
    return Runner(
        lambda: request.infer(share_outputs=True),
        lambda: np.array(request.get_output_tensor(0).data),
    )


def convert_for_ncnn(model: Path) -> Path:
    # The package's Python side needs PyTorch, and its program does not.
    package = importlib.util.find_spec("pnnx")
    assert package and package.origin, "pnnx is not installed"
    subprocess.run([Path(package.origin).with_name("pnnx"), model, "fp16=0"], check=True)
    return model.with_suffix(".ncnn.param")


def ncnn(model: Path, threads: int, image: Array) -> Runner:
    import ncnn

    net = ncnn.Net()
    net.opt.num_threads = threads
    for name in ("fp16_packed", "fp16_storage", "fp16_arithmetic", "bf16_packed", "bf16_storage"):
        setattr(net.opt, f"use_{name}", False)
    if net.load_param(str(model)) or net.load_model(str(model.with_suffix(".bin"))):
        raise RuntimeError("it cannot load what pnnx wrote")
    source = ncnn.Mat(image[0]).clone()

    def run() -> Array:
        with net.create_extractor() as extractor:
            extractor.input("in0", source)
            return np.array(extractor.extract("out0")[1])

    return Runner(run, run)


def convert_for_mnn(model: Path) -> Path:
    import _tools  # the converter itself, since the mnnconvert command reports each use to Alibaba

    path = model.with_suffix(".mnn")
    _tools.mnnconvert(["", "-f", "ONNX", "--modelFile", str(model), "--MNNModel", str(path)])
    return path


def mnn(model: Path, threads: int, image: Array) -> Runner:
    import MNN

    settings = {"backend": "CPU", "precision": "high", "numThread": threads}
    runtime = MNN.nn.create_runtime_manager((settings,))
    module = MNN.nn.load_module_from_file(
        str(model), [], [], runtime_manager=runtime, shape_mutable=False, rearrange=True
    )
    source = MNN.expr.const(image, list(image.shape), MNN.expr.NCHW)

    def result(_alive: object = runtime) -> Array:
        output = MNN.expr.convert(module.forward([source])[0], MNN.expr.NCHW)
        return np.array(output.read())

    return Runner(lambda: module.forward([source]), result)


def convert_for_litert(model: Path) -> Path:
    import onnx2tf
    import onnxruntime

    # The converter wants computed shapes to be folded first.
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = "model_folded.onnx"
    onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    onnx2tf.convert("model_folded.onnx", output_folder_path=".", not_use_onnxsim=True)
    return Path("model_folded_float32.tflite")


def quantize_for_litert(model: Path, images: list[Array]) -> Path:
    """onnx2tf would spell out a quantised ONNX file in floats."""
    from ai_edge_litert.interpreter import Interpreter
    from ai_edge_quantizer import quantizer, recipe

    ((signature, ends),) = Interpreter(str(model)).get_signature_list().items()
    feeds = [{ends["inputs"][0]: np.moveaxis(image, 1, -1)} for image in images]
    tool = quantizer.Quantizer(str(model), recipe.static_wi8_ai8())
    path = Path("model_int8.tflite")
    path.write_bytes(tool.quantize(tool.calibrate({signature: feeds})).quantized_model)
    return path


def litert(model: Path, threads: int, image: Array) -> Runner:
    """It uses XNNPACK by default, and leaves the input's layout and type to its caller."""
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(str(model), num_threads=threads)
    interpreter.allocate_tensors()
    source, output = interpreter.get_input_details()[0], interpreter.get_output_details()[0]
    if tuple(source["shape"]) != image.shape:
        image = np.moveaxis(image, 1, -1)
    scale, zero_point = source["quantization"]
    if scale:
        image = np.clip(np.rint(image / scale) + zero_point, -128, 127).astype(np.int8)
    interpreter.set_tensor(source["index"], image)

    def result() -> Array:
        scale, zero_point = output["quantization"]
        values = np.asarray(interpreter.get_tensor(output["index"]), np.float32)
        return np.asarray((values - zero_point) * (scale or 1))

    return Runner(interpreter.invoke, result)


@dataclass
class Peer:
    open: Callable[[Path, int, Array], Runner]
    packages: tuple[str, ...]  # the first is the peer itself
    convert: Callable[[Path], Path] = lambda model: model
    quantize: Callable[[Path, list[Array]], Path] | None = None  # in place of the int8 file
    without_int8: str = ""  # why it has no int8 here


LITERT_TOOLS = (
    *("onnx2tf", "sne4onnx", "sng4onnx"),
    *("ai-edge-quantizer", "absl-py", "immutabledict", "litert-lm-builder", "scipy"),
)
PEERS = {
    "OpenVINO": Peer(openvino, ("openvino",)),
    "ncnn": Peer(
        ncnn,
        ("ncnn", "pnnx"),
        convert_for_ncnn,
        without_int8="pnnx does not convert quantised ONNX, and its package has no quantiser",
    ),
    "MNN": Peer(
        mnn,
        ("MNN",),
        convert_for_mnn,
        without_int8="its converter crashes on quantised ONNX, and so does its quantiser",
    ),
    "LiteRT": Peer(
        litert, ("ai-edge-litert", *LITERT_TOOLS), convert_for_litert, quantize_for_litert
    ),
}


def convert_and_try(name: str, path: str) -> None:
    """Works in the current folder, and leaves the name of the peer's file in `converted`."""
    from benchmarks.models import CALIBRATION_IMAGES, Model

    peer, model = PEERS[name], Model(Path(path))
    quantize = peer.quantize if model.is_int8 else None
    source = model.path.with_stem(model.name.removesuffix("_int8")) if quantize else model.path
    converted = peer.convert(Path(shutil.copyfile(source, "model.onnx")))
    if quantize:
        converted = quantize(converted, [model.image(seed) for seed in range(CALIBRATION_IMAGES)])
    runner = peer.open(converted, 1, model.image())
    runner.run()
    runner.result()
    for file in Path().glob("model*"):
        if file.stem != converted.stem or file.suffix == ".onnx" != converted.suffix:
            file.unlink()
    Path("converted").write_text(converted.name)


if __name__ == "__main__":
    convert_and_try(*sys.argv[1:])

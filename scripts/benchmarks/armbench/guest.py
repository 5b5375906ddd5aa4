"""Runs a peer in an AArch64 Python, which has nothing but the peers and NumPy.

    guest.py PEER WORK PARAMS

It reads inputs.npz, marks one prepared run for count_blocks.c, and writes outputs.npz.
"""

import ctypes
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = list[NDArray[Any]]

SYS_GETPID, REGION_MARK = 172, 0xC0DE


def marked(run: Callable[[], Any], warms_up: bool = True) -> Any:
    syscall = ctypes.CDLL(None).syscall
    if warms_up:
        run()
    syscall(SYS_GETPID, REGION_MARK, 1)
    result = run()
    syscall(SYS_GETPID, REGION_MARK, 0)
    return result


def litert(path: str, _: str, inputs: Arrays) -> Arrays:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(path, num_threads=1)
    interpreter.allocate_tensors()

    def write() -> None:
        for end, values in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(end["index"], values)

    write()
    interpreter.invoke()
    write()  # a run may use its input's memory for something else
    marked(interpreter.invoke, warms_up=False)
    return [interpreter.get_tensor(end["index"]) for end in interpreter.get_output_details()]


def onnxruntime(path: str, _: str, inputs: Arrays) -> Arrays:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    feed = {end.name: values for end, values in zip(session.get_inputs(), inputs, strict=True)}
    return list(marked(lambda: session.run(None, feed)))


def ncnn(path: str, precision: str, inputs: Arrays) -> Arrays:
    import ncnn

    net = ncnn.Net()
    net.opt.num_threads = 1
    net.opt.use_vulkan_compute = net.opt.use_bf16_storage = False
    for name in ("packed", "storage", "arithmetic"):
        setattr(net.opt, f"use_fp16_{name}", precision == "F16")
    if net.load_param(path) or net.load_model(path.removesuffix("param") + "bin"):
        sys.exit("ncnn cannot load what pnnx wrote")
    source = ncnn.Mat(inputs[0][0]).clone()

    def run() -> object:
        extractor = net.create_extractor()
        extractor.input("in0", source)
        return extractor.extract("out0")[1]

    return [np.array(marked(run, warms_up=False))]  # it prepares everything while loading


def opencv(name: str, _: str, arrays: Arrays) -> Arrays:
    """The arrays end with those that it fills."""
    import cv2

    cv2.setNumThreads(0)
    src, dst = arrays[0], arrays[-1]
    size, replicate = dst.shape[1::-1], cv2.BORDER_REPLICATE
    inverse = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    calls: dict[str, Callable[[], object]] = {
        "gaussian3x3": partial(cv2.GaussianBlur, src, (3, 3), 0, dst, 0, replicate),
        "gaussian5x5": partial(cv2.GaussianBlur, src, (5, 5), 0, dst, 0, replicate),
        "box3x3": partial(cv2.blur, src, (3, 3), dst, (-1, -1), replicate),
        "median3x3": partial(cv2.medianBlur, src, 3, dst),
        "dilate": partial(cv2.dilate, src, np.ones((3, 3), np.uint8), dst),
        "sobel3x3": partial(cv2.spatialGradient, src, arrays[1], dst, 3, replicate),
        "equalize_histogram": partial(cv2.equalizeHist, src, dst),
        "scale": partial(cv2.resize, src, size, dst),
        "warp_affine": partial(cv2.warpAffine, src, arrays[1], size, dst, inverse),
        "warp_perspective": partial(cv2.warpPerspective, src, arrays[1], size, dst, inverse),
        "color_convert": partial(cv2.cvtColor, src, cv2.COLOR_YUV2RGB_NV12, dst),
        "canny_edge": partial(cv2.Canny, src, 50, 150, dst),
    }
    marked(calls[name])
    return arrays[-2:] if name == "sobel3x3" else [dst]


if __name__ == "__main__":
    peer, work, params = sys.argv[1:]
    run = {"LiteRT": litert, "onnxruntime": onnxruntime, "ncnn": ncnn, "OpenCV": opencv}[peer]
    np.savez("outputs.npz", *run(work, params, list(np.load("inputs.npz").values())))
    os._exit(0)  # destructors take long under emulation

"""`arm-compute op`, with the log and the profile that it writes."""

import csv
import json

import cv2
import numpy as np
import pytest

from onnx_models import Model, reference

RANDOM = np.random.default_rng(3)
SRC = RANDOM.normal(size=(1, 6, 7, 3)).astype(np.float32)
WEIGHTS = RANDOM.normal(size=(4, 1, 1, 3)).astype(np.float32)
PHOTO = RANDOM.integers(0, 256, (9, 11, 3), dtype=np.uint8)


@pytest.fixture
def op(tool, tmp_path):
    """Runs a line in which each array is an input; the outputs become the process's `arrays`."""

    def call(*words, status=0, program=tool, env=None):
        arguments = []
        for index, word in enumerate(words):
            if isinstance(word, np.ndarray):
                np.save(tmp_path / f"in{index}.npy", word)
                arguments.append(f"--input={tmp_path}/in{index}.npy")
            else:
                arguments += word.split()
        folder = tmp_path / "new" / str(len(list(tmp_path.glob("new/*"))))
        process = program("op", *arguments, "--output", folder, status=status, env=env)
        process.arrays = [np.load(path) for path in sorted(folder.glob("*.npy"))]
        return process

    return call


def logged(process):
    header, *lines = process.stderr.splitlines()
    assert header.startswith("ac_verbose,info,version ")
    return list(csv.DictReader(lines, strict=True))


def test_every_function_is_listed_and_explained(native):
    functions = json.loads(native("arm-compute", "op", "--json").stdout)["functions"]
    names = [function["name"] for function in functions]
    assert "pooling" in names
    lines = native("arm-compute", "op").stdout.splitlines()
    assert [line.split()[0] for line in lines[:-2]] == names
    for function in functions:
        text = native("arm-compute", "op", function["name"], "--help").stdout
        assert f"inputs: {function['inputs']}\n" in text


def test_a_colour_image_and_its_array_are_both_rgb(op, tmp_path):
    expected = cv2.resize(PHOTO, (22, 18))
    cv2.imwrite(str(tmp_path / "photo.png"), PHOTO[..., ::-1])
    for source in (PHOTO, f"--input={tmp_path}/photo.png"):
        [actual] = op("scale height=18 width=22", source).arrays
        np.testing.assert_allclose(actual.astype(int), expected, rtol=0, atol=1)
    assert "height and width are needed" in op("scale", PHOTO, status=1).stderr


def test_a_grey_function_suggests_grey(op):
    line = "fast_corners threshold=40 --input=data/chelsea.png"
    assert "--gray reads a colour image as grey" in op(line, status=1).stderr
    corners, count = op(line, "--gray").arrays
    assert count[0] == np.count_nonzero(corners.any(axis=1)) > 0


def test_inputs_go_by_order_in_either_layout(op):
    residual = RANDOM.normal(size=(1, 6, 7, 4))  # float64, as NumPy makes it
    expected = SRC @ WEIGHTS[:, 0, 0].T + residual
    [actual] = op("convolution", SRC, WEIGHTS, "--input=none", residual).arrays
    np.testing.assert_allclose(actual, expected, atol=1e-5)
    src, weights, residual = (each.transpose(0, 3, 1, 2) for each in (SRC, WEIGHTS, residual))
    [actual] = op("convolution --layout=nchw", src, weights, "--input=none", residual).arrays
    np.testing.assert_allclose(actual.transpose(0, 2, 3, 1), expected, atol=1e-5)


def test_planes_go_in_and_out_as_files(op):
    luma, chroma = PHOTO[..., 0], PHOTO[:5, :6, 1:]
    y, u, v = op("color_convert format=iyuv --format=nv12", luma, chroma).arrays
    np.testing.assert_array_equal(y, luma)
    np.testing.assert_array_equal(np.dstack([u, v]), chroma)
    wrong = op("color_convert format=iyuv --format=nv12", luma, luma, status=1)
    assert "in2.npy" in wrong.stderr


def test_repeating_outputs_are_counted(op):
    np.testing.assert_array_equal(op("split axis=1 count=3", SRC).arrays, np.split(SRC, 3, axis=1))


def test_a_logged_call_can_be_pasted(op):
    line = "convolution stride=2,1 padding=1,0,2,3 activation=LEAKY_RELU activation_a=.123456789"
    first = op(line, SRC, WEIGHTS, "--verbose=2 --runs=2")
    configure, run, _ = logged(first)
    assert (configure["event"], run["event"]) == ("configure", "run")
    assert run["tensors"] == "src F32 [1,6,7,3]; weights F32 [4,1,1,3]; dst F32 [1,5,10,4]"
    assert "padding=[TLBR 1,0,2,3]" in run["parameters"]
    assert float(run["milliseconds"]) >= 0

    only = "--implementation=" + run["implementation"].split(":")[0]
    again = op(run["function"], run["parameters"], SRC, WEIGHTS, only, env={"AC_VERBOSE": "1"})
    assert logged(again)[0]["parameters"] == run["parameters"]
    np.testing.assert_array_equal(again.arrays, first.arrays)


def test_json_and_the_profile(op, tmp_path):
    process = op("convolution", SRC, WEIGHTS, f"--json --runs 3 --profile={tmp_path}/trace.json")
    facts = json.loads(process.stdout)
    assert 0 < facts["min_ms"] <= facts["median_ms"]
    assert facts["min_ms"] <= facts["first_result_ms"]
    assert facts["peak_rss_kib"] > 100
    assert facts["outputs"][0]["shape"] == [1, 6, 7, 4]
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [event["name"] for event in events] == ["convolution"] * 3
    assert events[0]["ts"] + events[0]["dur"] <= events[1]["ts"] + 1
    _, function, runs, _, share, speed, implementation = process.stderr.splitlines()[1].split()
    assert (function, runs, share) == ("convolution", "3", "100.0%")
    assert implementation == facts["implementation"]
    assert float(speed) >= 0


def test_opencl_and_neon_agree_with_opencv(op, native, aarch64):
    expected = cv2.GaussianBlur(PHOTO[..., 0], (5, 5), 0)
    for build, target, name in ((native, "Cl", ":opencl"), (aarch64, "NEON", ":neon")):
        process = op(
            f"gaussian5x5 border=reflect --target={target}",
            PHOTO[..., 0],
            program=lambda *words, build=build, **options: build("arm-compute", *words, **options),
        )
        assert name in process.stdout
        np.testing.assert_allclose(process.arrays[0].astype(int), expected, rtol=0, atol=1)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["gausian", SRC], 2, "similar names: gaussian"),
        (["softmax axes=1", SRC], 2, "'axes' is not a key; the keys are axis, beta"),
        (["pooling kind=mean", SRC], 2, "kind is 'mean', but must be max|average"),
        (["convolution", SRC], 2, "(src weights bias? residual?), but got 1"),
        (["softmax", SRC, SRC], 2, "but got 2"),
        (["softmax --implementation=x", SRC], 2, "'x' is not among its implementations"),
        (["softmax --runs=0", SRC], 2, "--runs: '0' is not"),
        (["softmax --format=NV12", PHOTO], 2, "but has 1 of 2"),
        (["softmax --format=NV13", PHOTO], 2, "'NV13' is not one of U8"),
        (["softmax", SRC, "--quantization=1,0"], 2, "needs an --input after it"),
        (["softmax --quantization=1,0", SRC], 1, "needs 8- or 16-bit integers, not F32"),
        (["softmax --scales=0:1,", SRC], 2, "not an axis, a colon and positive scales"),
        (["softmax --output-type=QSYMM16", SRC], 2, "needs --output-quantization"),
        (["softmax --quantization=1 --output-quantization=1,256", PHOTO], 1, "256 lies outside"),
        (["softmax --input=none"], 1, "src is missing"),
        (["softmax --input=absent.npy"], 1, "absent.npy: cannot open"),
        (["convolution", SRC, WEIGHTS[..., :2]], 1, "convolution: weights"),
    ],
)
def test_a_failure_is_one_message_and_no_file(op, words, status, message):
    process = op(*words, status=status)
    assert message in process.stderr
    assert (process.stdout, process.stderr.count("\n"), process.arrays) == ("", 1, [])


def test_a_quantised_product_is_within_one_step_of_onnxruntime(op):
    random = np.random.default_rng(5)
    real = random.normal(size=(40, 70)).astype(np.float32)
    b = random.integers(0, 256, (70, 50), dtype=np.uint8)
    model = Model()
    a_quantization = (0.02, np.uint8(120))
    a = model.QuantizeLinear(model.input(real), *a_quantization)
    product = model.QLinearMatMul(a, *a_quantization, b, 0.01, np.uint8(131), 0.15, np.uint8(100))
    sums = model.MatMulInteger(a, b, np.uint8(120), np.uint8(131))
    a, sums, product = reference(model.bytes(a, sums, product))(real)

    [actual] = op("quantization type=QASYMM8 scale=0.02 zero_point=120", real).arrays
    np.testing.assert_allclose(actual.astype(int), a, rtol=0, atol=1)
    multiply = "gemm_lowp_matrix_multiply_core --quantization=0.02,120"
    [actual] = op(multiply, a, "--quantization=0.01,131", b).arrays
    np.testing.assert_array_equal(actual, sums)
    stage = "gemm_lowp_output_stage type=QASYMM8 scale=0.15 zero_point=100 src_scale=0.0002"
    [actual] = op(stage, sums).arrays
    np.testing.assert_allclose(actual.astype(int), product, rtol=0, atol=1)


def test_a_quantised_convolution_is_within_one_step_of_onnxruntime(op):
    random = np.random.default_rng(6)
    x = random.integers(0, 256, (1, 4, 6, 7), dtype=np.uint8)
    weights = random.integers(-60, 60, (3, 4, 3, 3), dtype=np.int8)
    bias = np.array([-900, 0, 4000], dtype=np.int32)
    scales = np.array([0.01, 0.02, 0.015], dtype=np.float32)
    model = Model()
    factors = (model.input(x), 0.02, np.uint8(128), weights, scales, np.zeros(3, np.int8))
    y = model.QLinearConv(*factors, 0.1, np.uint8(90), bias, strides=[2, 2])
    [expected] = reference(model.bytes(y))(x)

    words = ["convolution stride=2 --layout=NCHW --quantization=0.02,128", x]
    words += ["--scales=0:0.01,0.02,0.015", weights, bias]
    [actual] = op(*words, "--output-quantization=0.1,90").arrays
    np.testing.assert_allclose(actual.astype(int), expected, rtol=0, atol=1)
    [signed] = op(*words, "--output-quantization=0.1,-38 --output-type=QASYMM8_SIGNED").arrays
    np.testing.assert_array_equal(signed.astype(int) + 128, actual)

import re
import shutil

import numpy as np
import onnxruntime
import pytest

import resnet_twin

CAT = ("--image=data/chelsea.png", "--labels=data/imagenet_labels.txt")


def top_five(output):
    return re.findall(r"^\d\.\d{4} - \[id = (\d+)\], (.*)$", output, re.MULTILINE)


@pytest.fixture(scope="session")
def random_weights(tmp_path_factory):
    folder = tmp_path_factory.mktemp("resnet18")
    resnet_twin.write_random_weights(folder)
    return folder


def check_against_onnxruntime(weights, dump, layout="NHWC"):
    photo = np.load(dump / "input.npy")
    session = onnxruntime.InferenceSession(resnet_twin.build_model(weights).SerializeToString())
    (expected,) = session.run(
        None, {"input": photo.transpose(0, 3, 1, 2) if layout == "NHWC" else photo}
    )
    error = np.abs(np.load(dump / "logits.npy") - expected).max() / np.abs(expected).max()
    print(f"relative error: {error:.1e}")
    assert error <= 1e-4


@pytest.mark.parametrize("flags", [(), ("--layout=NCHW",), ("--isa=portable",), ("--target=CL",)])
def test_lenet_reads_its_digit(native, flags):
    output = native("graph_lenet", "--no-enable-cl-cache", *flags).stdout
    assert top_five(output)[0] == ("7", "7")
    assert output.endswith("\nTest passed\n")


def test_lenet_on_arm(aarch64):
    assert top_five(aarch64("graph_lenet").stdout)[0] == ("7", "7")


@pytest.mark.parametrize(
    ("layout", "flag"), [("NHWC", "--threads=1"), ("NCHW", "--threads=3"), ("NHWC", "--target=CL")]
)
def test_resnet18_matches_onnxruntime(native, random_weights, tmp_path, layout, flag):
    flags = (f"--data={random_weights}", f"--dump={tmp_path}", f"--layout={layout}", flag)
    native("graph_resnet18", "--no-enable-cl-cache", *flags, *CAT)
    check_against_onnxruntime(random_weights, tmp_path, layout)


def test_resnet18_calls_the_cat_a_cat(native, trained_weights, tmp_path):
    output = native("graph_resnet18", f"--data={trained_weights}", f"--dump={tmp_path}", *CAT)
    assert "cat" in top_five(output.stdout)[0][1]
    check_against_onnxruntime(trained_weights, tmp_path)


@pytest.mark.full
def test_resnet18_gives_the_same_top_five_on_arm(native, aarch64, trained_weights):
    here, there = (
        top_five(build("graph_resnet18", f"--data={trained_weights}", *CAT).stdout)
        for build in (native, aarch64)
    )
    assert len(here) == 5
    assert here == there


def test_without_weights_there_are_no_predictions(native):
    output = native("graph_resnet18", *CAT).stdout
    assert "random values" in output
    assert not top_five(output)


def check_failure(process, *parts):
    assert process.stdout.endswith("\nTest FAILED\n")
    assert all(str(part) in process.stderr for part in parts), process.stderr


def test_a_bad_weight_file_is_named(native, root, tmp_path):
    folder = shutil.copytree(root / "data/lenet", tmp_path / "lenet")
    file = folder / "conv2.weight.npy"
    np.save(file, np.zeros((16, 5, 5, 6), np.float32))
    failure = native("graph_lenet", f"--data={folder}", status=1)
    check_failure(failure, file, "[16,5,5,6]", "[16,6,5,5]")
    file.unlink()
    check_failure(native("graph_lenet", f"--data={folder}", status=1), file, "No such file")


def test_an_unreadable_image_is_named(native):
    image = "tests/data/formats/bad/html_404.jpg"
    check_failure(native("graph_lenet", f"--image={image}", status=1), image, "HTML")


@pytest.mark.parametrize("flag", ["--type=F16", "--validation-file=list.txt", "--no-such-flag"])
def test_a_flag_that_does_nothing_is_refused_by_name(native, flag):
    check_failure(native("graph_lenet", flag, status=2), flag.split("=")[0])

"""The graph examples' flags and results. test_graph_twins.py checks their networks."""

import re
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image

from graph_examples import Seeded, check_failure, detections, top_five
from run_tests import POCL
from twins.seeded import Reference

LABELS = "--labels=data/imagenet_labels.txt"
CAT = "--image=data/chelsea.png"


@pytest.fixture(scope="module", params=["resnet18", "resnet50"])
def trained(request, fetch_weights):
    """A program and its --data."""
    return f"graph_{request.param}", f"--data={fetch_weights(request.param)}"


@pytest.fixture
def seeded(root, tmp_path):
    def prepare(name):
        return Seeded(name, Reference.load(root / f"tests/data/twins/{name}.npz"), tmp_path)

    return prepare


@pytest.mark.parametrize(
    "flags", ["", "--layout=NCHW", "--isa=portable", "--target=CL", "--type=F16", "--type=qasymm8"]
)
def test_lenet_reads_its_digit(native, flags):
    output = native("graph_lenet", "--no-enable-cl-cache", *flags.split(), env=POCL).stdout
    assert top_five(output)[0] == ("7", "7")
    assert output.endswith("\nTest passed\n")


@pytest.mark.parametrize("kind", ["F32", "F16", "QASYMM8"])
def test_lenet_on_arm(aarch64, kind):
    assert top_five(aarch64("graph_lenet", f"--type={kind}").stdout)[0] == ("7", "7")


@pytest.mark.parametrize("target", ["NEON", "CL"])
def test_function_objects_read_the_digit_as_the_graph_does(native, target):
    output = native("neon_cnn", f"--target={target}", env=POCL).stdout
    best = re.search(r"^\S+ - \[id = 7\]", native("graph_lenet").stdout, re.MULTILINE)[0]
    assert f"-\n{best}\n" in output
    assert int(re.search(r"One block of (\d+) bytes", output)[1]) > 0


@pytest.mark.parametrize("kind", ["F32", "F16", "QASYMM8"])
@pytest.mark.parametrize(("photo", "word"), [("chelsea", "cat"), ("coffee", "espresso")])
def test_trained_weights_name_the_photos(native, trained, photo, word, kind):
    output = native(*trained, f"--image=data/{photo}.png", f"--type={kind}", LABELS).stdout
    assert word in top_five(output)[0][1]


@pytest.mark.full
def test_the_top_five_are_the_same_on_arm_and_opencl(native, aarch64, trained):
    expected = top_five(native(*trained, CAT, LABELS).stdout)
    assert len(expected) == 5
    assert top_five(aarch64(*trained, CAT, LABELS).stdout) == expected
    on_opencl = native(*trained, CAT, LABELS, "--target=CL", "--no-enable-cl-cache", env=POCL)
    assert top_five(on_opencl.stdout) == expected


@pytest.mark.parametrize("program", ["graph_resnet18", "graph_ssd_mobilenet"])
def test_without_weights_there_are_times_but_no_predictions(native, program):
    output = native(program, CAT, "--runs=3").stdout
    assert "Weights : random" in output
    assert "no predictions" in output
    assert "[id =" not in output
    pattern = r"set-up (\S+) ms, runs 3, min (\S+) ms, median (\S+) ms, .* peak RSS (\d+) KiB"
    setup, least, median, peak = map(float, re.search(pattern, output).groups())
    assert setup > 0
    assert 0 < least <= median
    assert peak > 10_000


def test_fast_math_decides_on_winograd(native):
    assert "winograd" in native("graph_resnet18", "--fast-math", "--verbose").stderr
    exact = native("graph_resnet18", "--no-fast-math", "--verbose").stderr
    assert "convolution" in exact
    assert not re.search("winograd|fft", exact)


def test_a_profile_leaves_out_calibration(native, tmp_path):
    flags = "--type=QASYMM8", "--runs=7", f"--profile={tmp_path}/trace.json"
    runs = re.findall(r"^\S+ +convolution +(\d+) ", native("graph_lenet", *flags).stdout, re.M)
    assert runs == ["7"] * 4


def test_every_graph_has_help_and_is_in_the_manual(native, root):
    manual = (root / "docs/examples.md").read_text()
    for source in root.glob("examples/*.c"):
        assert f"`{source.stem}" in manual
        if source.stem.startswith("graph_"):
            assert "F32 by default" in native(source.stem, "--help").stdout


@pytest.fixture
def listed(root, tmp_path):
    """Writes a list, as Windows saves it, of two pictures of a 7, and gives its flags."""
    digit = Image.open(root / "data/lenet/digit.pgm")
    digit.save(tmp_path / "a 1.png")
    digit.resize((70, 56)).convert("RGB").save(tmp_path / "b.jpg")

    def write(*lines):
        (tmp_path / "list.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
        return f"--validation-file={tmp_path}/list.txt", f"--validation-path={tmp_path}"

    return write


@pytest.mark.parametrize(
    ("flag", "first", "top", "count"),
    [
        ("--type=F32", 2, 3, 4),
        ("--validation-range=1,2", 1, 2, 2),
        ("--validation-range=3,3", 0, 0, 1),
    ],
)
def test_validation_counts_hits(native, listed, flag, first, top, count):
    ranked = [label for label, _ in top_five(native("graph_lenet").stdout)]
    unranked = min(set("0123456789") - set(ranked))
    flags = listed("a 1.png 7", "", "b.jpg\t7", f"a 1.png,{ranked[4]}", f"a 1.png  {unranked}")
    process = native("graph_lenet", *flags, flag)
    for name, hits in (("Top-1", first), ("Top-5", top)):
        assert f"{name} accuracy : {100 * hits / count:.2f}% ({hits} of {count})" in process.stdout
    assert process.stderr.endswith(f"#] 100% of {count}\n")


def test_validation_images_calibrate(native, listed):
    output = native("graph_lenet", *listed("a 1.png 7", "b.jpg 7"), "--type=QASYMM8").stdout
    assert "Calibrated on 2 images" in output
    assert "Top-1 accuracy : 100.00%" in output


@pytest.mark.parametrize(
    ("line", "flag", "cause"),
    [
        ("b.jpg", "", "line 2: 'b.jpg' is not"),
        ("b.jpg -1", "", "line 2: 'b.jpg -1' is not"),
        ("b.jpg 10", "", "0 to 9, and not 10"),
        ("missing.jpg 1", "", "missing.jpg: No such file"),
        ("list.txt 1", "", "list.txt: "),
        ("b.jpg 1", "--validation-range=0,2", "lists 2 images"),
    ],
)
def test_a_bad_validation_list_is_explained(native, listed, line, flag, cause):
    failure = native("graph_lenet", *listed("b.jpg 7", line), *flag.split(), status=1)
    check_failure(failure, cause)


def test_a_detector_prints_and_draws_its_twins_boxes(native, seeded, tmp_path):
    example, path = seeded("ssd_mobilenet"), tmp_path / "picture.png"
    threshold = example.reference.outputs["detections"][:2, 2].mean()
    (tmp_path / "labels").write_text("\n".join(f"class {i}" for i in range(21)))
    flags = f"--threshold={threshold}", f"--output={path}", f"--labels={tmp_path}/labels"
    text, _ = example.run(native, *flags)
    _, label, score, *corners = example.reference.outputs["detections"][0]
    left, top, right, bottom = np.rint(300 * np.clip(corners, 0, 1)).astype(int)
    np.testing.assert_allclose(detections(text), [[score, label, left, top, right, bottom]], 1e-3)
    assert f"], class {label:.0f}\n" in text
    rows, columns = np.nonzero((cv2.imread(path) != cv2.imread(example.input)).any(2))
    assert [columns.min(), rows.min(), columns.max(), rows.max()] == [
        *(left, top, right - 1, bottom - 1)
    ]


@pytest.mark.parametrize("layout", ["NHWC", "NCHW"])
def test_vdsr_without_detail_writes_pillows_enlargement(native, root, seeded, tmp_path, layout):
    example = seeded("vgg_vdsr")
    for part in tmp_path.glob("conv20.*"):
        np.save(part, 0 * np.load(part))
    photo = Image.open(root / "data/chelsea.png").resize((30, 20))
    photo.save(example.input)
    example.run(native, "--scale=3", f"--layout={layout}", f"--output={tmp_path}/large.png")
    expected = np.array(photo.resize((90, 60), Image.Resampling.BICUBIC), int)
    assert np.abs(np.array(Image.open(tmp_path / "large.png")) - expected).max() <= 1


def test_a_bad_weight_file_is_named(native, root, tmp_path):
    folder = shutil.copytree(root / "data/lenet", tmp_path / "lenet")
    file = folder / "conv2.weight.npy"
    np.save(file, np.zeros((16, 5, 5, 6), np.float32))
    failure = native("graph_lenet", f"--data={folder}", status=1)
    check_failure(failure, file, "[16,5,5,6]", "[16,6,5,5]")


def test_every_graph_names_its_first_missing_weight(native, root, tmp_path):
    for source in root.glob("examples/graph_*.c"):
        failure = native(source.stem, f"--data={tmp_path}", status=1)
        check_failure(failure, tmp_path, "weight.npy", "No such file")


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("graph_lenet --no-such-flag", 2, "--no-such-flag"),
        ("graph_lenet --type=F64", 2, "F64"),
        ("graph_lenet --validation-path=data", 2, "needs --validation-file"),
        ("graph_lenet --validation-range=5", 2, "START,END"),
        ("graph_lenet --validation-range=5,4", 2, "START,END"),
        ("graph_lenet --image=tests/data/formats/bad/html_404.jpg", 1, "HTML"),
        ("graph_mnist --validation-file=list.txt", 2, "--data"),
        ("graph_srcnn955 --type=QASYMM8", 2, "only for the classifiers"),
        ("graph_srcnn955 --validation-file=list.txt", 2, "--validation-file"),
        ("graph_yolov3 --output=picture.png", 2, "needs --data and --image"),
        ("graph_yolov3 --threshold=50", 2, "from 0 to 1"),
        (f"graph_ssd_mobilenet {LABELS}", 1, "21 classes"),
        ("graph_deepspeech_v0_4_1 --image=data/lenet/fc2.weight.npy", 1, "[frames,26]"),
    ],
)
def test_what_cannot_be_honoured_fails(native, command, status, cause):
    check_failure(native(*command.split(), status=status), cause)

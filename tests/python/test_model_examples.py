"""The examples that open a model file."""

import re

import cv2
import numpy as np
import pytest

from graph_examples import check_failure, detections, top_five
from onnx_models import Model
from run_tests import POCL

IMAGENET = "--mean=0.485,0.456,0.406 --std=0.229,0.224,0.225 --labels=data/imagenet_labels.txt"
TARGETS = ["--target=NEON", "--target=CL"]


@pytest.fixture
def colors(tmp_path):
    """The flags of a model whose scores are the means of its image's channels."""
    model = Model()
    image = model.input(model.noise(1, 3, 8, 8), [1, 3, "height", "width"])
    (tmp_path / "model.onnx").write_bytes(model.bytes(model.GlobalAveragePool(image)))
    (tmp_path / "labels.txt").write_text("first\nsecond\nthird\n")
    return f"--model={tmp_path}/model.onnx", f"--labels={tmp_path}/labels.txt"


def test_classify_crops_and_normalizes(native, colors, tmp_path):
    picture = np.zeros((100, 300, 3), np.uint8)
    picture[20:80, 120:180] = 50, 30, 90
    cv2.imwrite(tmp_path / "picture.png", picture)
    flags = f"--image={tmp_path}/picture.png", "--crop=50", "--mean=10", "--std=20", "--bgr"
    output = native("classify", *colors, *flags).stdout
    assert "4.0000 - [id = 2], third\n2.0000 - [id = 0], first\n1.0000 - [id = 1]" in output


@pytest.mark.parametrize(
    ("model", "photo", "flags", "answer"),
    [
        ("squeezenet_fp16.onnx", "coffee.png", "--bgr --mean=104,117,123", "espresso"),
        ("shufflenet_v2_int8.onnx", "chelsea.png", IMAGENET, "Egyptian cat"),
        ("mobilenet_v2_1.0_224_quant.tflite", "grace_hopper.jpg", "", "military uniform"),
    ],
)
def test_classify_takes_real_models(native, test_data, model, photo, flags, answer):
    files = f"--model={test_data}/models/{model}", f"--image={test_data}/photos/free/{photo}"
    output = native("classify", *files, "--labels=data/imagenet_labels.txt", *flags.split())
    assert answer in top_five(output.stdout)[0][1]


@pytest.mark.parametrize("target", [TARGETS[0], pytest.param(TARGETS[1], marks=pytest.mark.full)])
def test_detect_faces_draws_the_crew(native, test_data, tmp_path, target):
    model, path = test_data / "models/ultraface_rfb_320.onnx", tmp_path / "faces.png"
    flags = f"--model={model}", f"--image={test_data}/photos/apollo11_crew.jpg", f"--output={path}"
    faces = detections(native("detect_faces", *flags, target, env=POCL).stdout)[:, 2:].astype(int)
    assert len(faces) == 3
    assert np.abs(faces - [268, 76, 312, 138]).max(1).min() <= 2
    picture = cv2.imread(path)
    for left, top, right, bottom in faces:
        assert (picture[[top, bottom - 1], left:right] == (0, 255, 0)).all()


def nv21(color, height=48, width=64):
    luma, red, blue = cv2.cvtColor(np.uint8([[color]]), cv2.COLOR_RGB2YCrCb)[0, 0]
    return bytes([luma]) * (height * width) + bytes([red, blue]) * (height * width // 4)


@pytest.mark.parametrize("target", TARGETS)
def test_the_camera_sees_each_frame_and_allocates_nothing(native, colors, tmp_path, target):
    order = [0, 2, 1, 1, 0, 2, 0]
    (tmp_path / "frames").write_bytes(b"".join(nv21(200 * np.eye(3)[i]) for i in order))
    flags = f"--frames={tmp_path}/frames", "--width=64", "--height=48", target
    output = native("camera_pipeline", *colors, *flags, env=POCL).stdout
    assert re.findall(r"Frame \d : \[id = (\d)\]", output) == list(map(str, order))
    assert re.search(r"Allocations : [1-9]\d* to set up, 0 for the frames", output)


def test_the_camera_feeds_a_quantized_model(native, test_data):
    model = f"--model={test_data}/models/mobilenet_v2_1.0_224_quant.tflite"
    labels = f"--labels={test_data}/models/imagenet_labels_1001.txt"
    output = native("camera_pipeline", model, labels, "--image=data/coffee.png").stdout
    assert output.count("espresso") == 5
    assert " 0 for the frames" in output


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("classify", 2, "--image"),
        ("classify --image=data/coffee.png --model=data/camera.png", 1, "camera.png"),
        ("detect_faces --image=data/coffee.png", 1, "UltraFace"),
        ("camera_pipeline", 1, "--frames or --image"),
        ("camera_pipeline --frames=README.md", 1, "640x480 needs 460800"),
    ],
)
def test_what_cannot_be_honoured_fails(native, colors, command, status, cause):
    program, *flags = command.split()
    check_failure(native(program, *colors, *flags, status=status), cause)

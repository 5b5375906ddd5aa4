import cv2
import numpy as np
import pytest
from PIL import Image

from onnx_models import Model

PHOTO = "data/chelsea.png"  # 451x300


@pytest.fixture(params=["--target=cpu", "--target=CL"])
def preprocess(request, native, tmp_path):
    def run(*params):
        files = (f"--input={PHOTO}", f"--output={tmp_path}", request.param)
        native("arm-compute", "op", "preprocess", "type=U8", "antialias=true", *params, *files)
        return np.load(tmp_path / "0.npy")[0].astype(int)

    return run


@pytest.fixture
def photo(root):
    return Image.open(root / PHOTO).convert("RGB")


@pytest.mark.parametrize(("width", "height"), [(97, 61), (3, 2), (500, 120)])
def test_antialiasing_is_pillows(preprocess, photo, width, height):
    expected = photo.resize((width, height), Image.Resampling.BILINEAR)
    assert np.abs(preprocess(f"width={width}", f"height={height}") - expected).max() <= 1


def test_the_centre_crop_is_that_of_imagenet_classifiers(preprocess, photo):
    expected = photo.resize((384, 256), Image.Resampling.BILINEAR).crop((80, 16, 304, 240))
    ours = preprocess("width=224", "height=224", "fit=center_crop", "fraction=0.875")
    assert np.abs(ours - expected).max() <= 1


def test_a_letterbox_of_a_turned_photo(preprocess, photo):
    turned = photo.transpose(Image.Transpose.ROTATE_270)
    expected = Image.new("RGB", (160, 160), (114, 114, 114))
    expected.paste(turned.resize((106, 160), Image.Resampling.BILINEAR), (27, 0))
    ours = preprocess(
        "width=160", "height=160", "fit=letterbox", "border_value=114", "quarter_turns=1"
    )
    assert np.abs(ours - expected).max() <= 1


def test_grey_is_opencvs_by_default(preprocess, photo):
    expected = cv2.cvtColor(np.asarray(photo), cv2.COLOR_RGB2GRAY)
    assert np.abs(preprocess("width=451", "height=300", "order=gray")[..., 0] - expected).max() <= 1


@pytest.fixture
def normalize(native, tmp_path):
    """Gives one orange pixel to `op`, `run` and an example, and returns the three processes."""
    Image.new("RGB", (1, 1), (255, 102, 51)).save(tmp_path / "orange.png")
    model = Model()
    (tmp_path / "model.onnx").write_bytes(
        model.bytes(model.Flatten(model.input(model.noise(1, 3, 1, 1))))
    )

    def run(flags, status=0):
        keys = flags.replace("--std", "deviation").replace("--", "").replace("-range", "_range")
        photo, path = tmp_path / "orange.png", tmp_path / "model.onnx"
        files = f"--input={photo} --output={tmp_path}"
        lines = [
            f"arm-compute op preprocess height=1 width=1 {keys} {files}/op",
            f"arm-compute run {path} {flags} {files}/run",
            f"classify --model={path} {flags} --image={photo}",
        ]
        return [native(*line.split(), status=status) for line in lines]

    return run


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", [255, 102, 51]),
        ("--mean=0.485,0.456,0.406 --std=0.229,0.224,0.225", [2.2489, -0.25, -0.9156]),
        ("--mean=0.5 --std=1", [0.5, -0.1, -0.3]),
        ("--mean=127.5 --std=127.5", [1, -0.2, -0.6]),
        ("--mean=10,0,0", [245, 102, 51]),
        ("--pixel-range=1", [1, 0.4, 0.2]),
        ("--mean=0.5 --std=0.5 --pixel-range=255", [509, 203, 101]),
    ],
)
def test_every_program_normalises_alike(normalize, tmp_path, flags, expected):
    example = normalize(flags)[2]
    for folder in ("op", "run"):
        np.testing.assert_allclose(
            np.load(tmp_path / folder / "0.npy").ravel(), expected, atol=1e-4
        )
    for channel, value in enumerate(expected):
        assert f"{value:.4f} - [id = {channel}]" in example.stdout


@pytest.mark.parametrize("flags", ["--mean=0.5 --std=255", "--mean=127.5 --std=0.5"])
def test_every_program_refuses_a_mixture_of_ranges(normalize, flags):
    for process in normalize(flags, status=1):
        assert "set pixel_range (--pixel-range) to 1 or 255" in process.stdout + process.stderr

import numpy as np
import pytest
from PIL import Image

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

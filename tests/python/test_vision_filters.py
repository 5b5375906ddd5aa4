"""Filters, Canny and Harris on real photos, against OpenCV, on both targets."""

import cv2
import numpy as np
import pytest


@pytest.fixture(scope="module", params=["camera", "chelsea", "coffee"])
def photo(request, root):
    return cv2.imread(str(root / f"data/{request.param}.png"), cv2.IMREAD_GRAYSCALE)


@pytest.mark.parametrize(
    ("lower", "upper", "size", "norm"),
    [(50, 150, 3, "l1"), (10, 200, 3, "l2"), (600, 2000, 5, "l1"), (5000, 20000, 7, "l2")],
)
def test_canny_finds_opencvs_edges(op, photo, lower, upper, size, norm):
    thresholds = f"lower_threshold={lower} upper_threshold={upper}"
    (ours,) = op(f"canny_edge {thresholds} gradient_size={size} norm={norm}", photo)
    theirs = cv2.Canny(photo, lower, upper, apertureSize=size, L2gradient=norm == "l2")
    assert np.count_nonzero(theirs) > 1000
    np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(("size", "block"), [(3, 3), (5, 5), (7, 7)])
def test_harris_finds_opencvs_corners(op, photo, size, block):
    line = f"harris_corners quality=0.01 min_distance=5 gradient_size={size} block_size={block}"
    corners, (stored, found) = op(line, photo)
    assert stored == found > 20
    x, y = corners[:stored, :2].astype(int).T
    theirs = cv2.goodFeaturesToTrack(
        photo, 0, 0.01, 5, mask=None, blockSize=block, gradientSize=size, useHarrisDetector=True
    )
    same = set(zip(x, y, strict=True)) & {tuple(each) for each in theirs.reshape(-1, 2)}
    print(f"{len(same)} of {stored} and {len(theirs)}")
    assert len(same) >= 0.95 * max(stored, len(theirs))
    response = cv2.cornerHarris(photo, block, size, 0.04)
    np.testing.assert_allclose(corners[:stored, 2], response[y, x], atol=1e-3 * response.max())


def test_masked_and_custom_filters_equal_opencvs(op, root):
    photo = cv2.imread(str(root / "data/chelsea.png"))
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (7, 7))
    sharpen = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]])
    cases = {
        "non_linear_filter size=5": cv2.medianBlur(photo, 5),
        "non_linear_filter size=7 kind=min pattern=cross": cv2.erode(photo, cross),
        "custom_convolution matrix=0,-1,0,-1,5,-1,0,-1,0 border=reflect": cv2.filter2D(
            photo, -1, sharpen
        ),
        "custom_convolution height=5 width=9 matrix=1 border=reflect": (
            cv2.boxFilter(photo, cv2.CV_32S, (9, 5), normalize=False) // 45
        ),
    }
    for line, expected in cases.items():
        np.testing.assert_array_equal(op(line, photo)[0], expected, line)

"""The picture that vision functions are measured on."""

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.common import ROOT

Image = NDArray[np.uint8]


def photo(height: int, width: int, flags: int = cv2.IMREAD_COLOR_RGB) -> Image:
    """Mirrored copies fill the frame, because enlarging would smooth its detail away."""
    picture = np.asarray(cv2.imread(str(ROOT / "data/coffee.png"), flags), np.uint8)
    corner = picture[:height, :width]
    missing = [(0, height - corner.shape[0]), (0, width - corner.shape[1]), (0, 0)]
    return np.pad(corner, missing[: corner.ndim], "reflect")


def grey(height: int, width: int) -> Image:
    return photo(height, width, cv2.IMREAD_GRAYSCALE)


def nv12(rgb: Image) -> Image:
    """With OpenCV's BT.601 and limited range."""
    height, width, _ = rgb.shape
    planes = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
    chroma = planes[height:].reshape(2, -1).T.reshape(-1, width)
    return np.concatenate([planes[:height], chroma], dtype=np.uint8)

"""Suppression and regions of interest against onnxruntime."""

import numpy as np
import pytest

from benchmarks.library import Graph
from onnx_models import Model, assert_close, reference


def check(context, model, output):
    contents = model.bytes(output)
    assert_close(Graph(context, contents)(*model.feeds), reference(contents)(*model.feeds))


def regions(model, count):
    corners = model.random.uniform(-8, 70, (count, 2))
    sizes = model.random.uniform(1, 90, (count, 2))
    return np.hstack([corners, corners + sizes]).astype(np.float32)


@pytest.mark.parametrize("centered", [0, 1])
@pytest.mark.parametrize(
    "limits",
    [
        (),
        ([0], [0.5]),
        ([7],),
        ([99], [0.0]),
        ([2**63 - 1], [0.5]),
        ([99], [0.3], [0.0]),
        ([9], [0.5], [9.0]),
    ],
)
def test_suppression(context, centered, limits):
    model = Model()
    boxes = model.input(np.abs(regions(model, 600)).reshape(2, 300, 4))
    scores = model.input(model.noise(2, 3, 300))
    kept = model.NonMaxSuppression(boxes, scores, *limits, center_point_box=centered)
    check(context, model, model.Gather(kept, [2, 0, 1], axis=1))


@pytest.mark.parametrize("mode", ["avg", "max"])
@pytest.mark.parametrize(
    ("opset", "coordinates", "ratio"),
    [(11, None, 0), (16, None, 0), (16, "half_pixel", 1), (16, "output_half_pixel", 2)],
)
def test_roi_align(context, mode, opset, coordinates, ratio):
    model = Model(opset)
    result = model.RoiAlign(
        model.input(model.noise(2, 19, 25, 30)),
        model.input(regions(model, 40)),
        model.input(model.random.integers(0, 2, 40)),
        mode=mode,
        coordinate_transformation_mode=coordinates,
        sampling_ratio=ratio,
        output_height=7,
        output_width=3,
        spatial_scale=0.25,
    )
    check(context, model, result)


def test_max_roi_pool(context):
    model = Model()
    images = model.random.integers(0, 2, (300, 1)).astype(np.float32)
    src = model.input(model.noise(2, 5, 90, 100))
    rois = model.input(np.hstack([images, regions(model, 300)]))
    check(context, model, model.MaxRoiPool(src, rois, pooled_shape=[7, 6]))

"""Boxes, regions and detections."""

import numpy as np

from porting.neural import activation
from porting.ours import listed, op
from porting.twin import LAYOUTS, UNMATCHED, arranged, blank, floats, tensor, twin

# fmt: off


def boxes(count, reach=30.0):
    corners = floats(count, 2, low=0, high=reach)
    return tensor(np.hstack([corners, corners + floats(count, 2, low=reach / 5, high=reach)]))


def scores(*shape):
    return floats(*shape, low=0, high=1)


def best_first(rows):
    return rows[np.argsort(-rows[:, 2], kind="stable")]


TRANSFORMED = {"b": boxes(9), "d": floats(9, 8) / 4, "out": blank("F32", 9, 8)}
twin("BoundingBoxTransform", "b, out, d, BoundingBoxTransformInfo(50, 40, 1)",
     "bounding_box_transform image_size=40,50", "edges=uncorrected", **TRANSFORMED)
twin("BoundingBoxTransform",
     "b, out, d, BoundingBoxTransformInfo(50, 40, 2, true, {1, 2, 3, 4}, true)",
     "bounding_box_transform image_size=40,50 scale=2 restore_scale=true weights=1,2,3,4",
     **TRANSFORMED)
twin("ComputeAllAnchors", "a, out, ComputeAnchorsInfo(4, 3, 0.125f)",
     "compute_all_anchors grid=3,4 spatial_scale=0.125", a=boxes(3))


def priors(extra):
    sizes = "grid=3,4 image_size=30,48 min_sizes=8,12 max_sizes=16,20 aspect_ratios=2,3"
    return op(f"prior_box {sizes} variances=0.1,0.1,0.2,0.2 {extra}").reshape(2, -1)


def propose(s, d, a, extra):
    return listed(f"generate_proposals image_size=64,80 spatial_scale=0.125 {extra}", s, d, a)


for layout in LAYOUTS:
    for offset, recipe in {0.5: "flip=true", 0.25: "flip=true shift=-0.25"}.items():
        twin("PriorBoxLayer",
             f"map, image, out, PriorBoxLayerInfo({{8, 12}}, {{0.1f, 0.1f, 0.2f, 0.2f}}, {offset}, "
             "true, false, {16, 20}, {2, 3})", priors, recipe,
             map=arranged(floats(1, 2, 3, 4), layout), image=arranged(floats(1, 3, 30, 48), layout),
             out=blank("F32", 2, 3 * 4 * 12 * 4))
    twin("YOLOLayer", f"x, out, {activation('LOGISTIC')}, 3", "yolo classes=3",
         x=arranged(floats(2, 16, 4, 5), layout))
    twin("ROIAlignLayer", "x, rois, out, ROIPoolingLayerInfo(4, 3, 0.25f)",
         "roi_align size=3,4 spatial_scale=0.25", "coordinates=output_half_pixel",
         x=arranged(floats(2, 3, 16, 18), layout),
         rois=tensor(np.hstack([[[0], [1], [1]], boxes(3)])))
    for more, port, recipe in (
        (", 6000, 300, 0.7f, 0", propose,
         "max_candidates=6000 max_proposals=300 edges=uncorrected"),
        ("", lambda s, d, a: propose(s, d, a, "edges=uncorrected min_size=16"), UNMATCHED),
    ):
        twin("GenerateProposalsLayer",
             f"s, d, a, out1, out2, out3, GenerateProposalsInfo(80, 64, 1, 0.125f{more})",
             port, recipe, view=lambda rois, _, count: rois[: count[0]],
             s=arranged(scores(1, 3, 5, 6), layout), d=arranged(floats(1, 12, 5, 6) / 4, layout),
             a=boxes(3, 24), out1=None, out2=blank("F32", 90), out3=blank("U32", 1))


def pool_regions(shrink):
    moves = np.array([0, 0, 0, shrink, shrink])
    return lambda x, rois: op("roi_pooling size=3,4 spatial_scale=0.5", x, tensor(rois - moves))


for rois, port, recipe in (
    ([[0, 2, 4, 18, 22], [1, 0, 0, 24, 12]], pool_regions(0), pool_regions(2)),
    ([[0, 2, 4, 20, 18]], pool_regions(2), UNMATCHED),
):
    twin("ROIPoolingLayer", "x, rois, out, ROIPoolingLayerInfo(4, 3, 0.5f)", port, recipe,
         x=floats(2, 3, 16, 18), rois=tensor(rois, "U16"))

twin("TopKV", "x, targets, out, 3", lambda x: op("top_k k=3", x, outputs=2)[1],
     lambda x, targets: (op("top_k k=3", x, outputs=2)[1] == targets[:, None]).any(axis=1),
     acl="CPPTopKV", x=scores(12, 6), targets=tensor(np.arange(12) % 6, "U32"), out=blank("U8", 12))

SUPPRESSION = "non_maximum_suppression max_per_class=30 score_threshold=0.2 iou_threshold=0.4"
twin("NonMaximumSuppression", "b, s, out, 30, 0.2f, 0.4f",
     lambda b, s: listed(SUPPRESSION, b, s)[:, 2],
     acl="CPPNonMaximumSuppression", view=lambda indices: indices[indices >= 0],
     b=boxes(30), s=scores(30), out=blank("S32", 30))


def as_detections(scores, boxes, classes):
    rows = np.column_stack([0 * scores, classes, scores, boxes])
    return best_first(rows[scores > 0])


twin("BoxWithNonMaximaSuppressionLimit", "s, b, nullptr, out1, out2, out3",
     lambda s, b, extra: listed(f"box_with_non_maxima_suppression_limit {extra}", s, b),
     "score_threshold=0.05 max_detections=100 edges=inclusive",
     acl="CPPBoxWithNonMaximaSuppressionLimit", view=as_detections,
     s=scores(40, 3) ** 2, b=boxes(120, 8).reshape(40, 12),
     out1=blank("F32", 80), out2=blank("F32", 80, 4), out3=blank("F32", 80))


def detect(line):
    return lambda moves, s, p: listed(
        f"detection_output max_detections=25 iou_threshold=0.45 {line}",
        moves.reshape(1, 20, 4), s.reshape(1, 20, 3), p.reshape(2, 20, 4))


for code in ("CENTER_SIZE", "CORNER", "CORNER_SIZE"):
    twin("DetectionOutputLayer",
         "moves, s, p, out, DetectionOutputLayerInfo(3, true, "
         f"DetectionOutputLayerCodeType::{code}, 25, 0.45f, -1, 0)", detect(f"code={code}"),
         acl="CPPDetectionOutputLayer", view=lambda rows: best_first(rows[rows[:, 2] > 0]),
         moves=floats(1, 80) / 4, s=scores(1, 60),
         p=tensor([boxes(20, 0.5), [[0.1, 0.1, 0.2, 0.2]] * 20]).reshape(2, 80))


def with_x_first(boxes, classes, scores, _):
    return as_detections(scores.ravel(), boxes.reshape(-1, 4)[:, [1, 0, 3, 2]], classes.ravel())


POST_PROCESS = "detection_post_process max_detections=8 score_threshold=0.3 iou_threshold=0.5"
for regular in ("false", "true"):
    twin("DetectionPostProcessLayer",
         "e, s, a, out1, out2, out3, out4, "
         f"DetectionPostProcessLayerInfo(8, 1, 0.3f, 0.5f, 3, {{10, 10, 5, 5}}, {regular})",
         lambda e, s, a, line=f"{POST_PROCESS} regular={regular}": listed(line, e, s, a),
         view=with_x_first,
         e=floats(1, 20, 4), s=scores(1, 20, 4), a=floats(20, 4, low=0.3, high=0.6))

"""Vision functions against OpenCV's, at 1920x1080 on one thread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from benchmarks.common import Options, Report, machine, race
from benchmarks.library import Array, Context, Function, Tensor
from benchmarks.photo import nv12, photo

HEIGHT, WIDTH = 1080, 1920
MILLISECONDS_A_CASE = 1500


@dataclass
class Contest:
    """After both have run, `check` gets what `theirs` returned and compares the outputs."""

    ours: Callable[[], object]
    theirs: Callable[[], object]
    check: Callable[[Any], tuple[bool, str]]


class Scene:
    """The photo, and the context that every case shares."""

    def __init__(self, target: str = "cpu") -> None:
        self.rgb = photo(HEIGHT, WIDTH)
        self.grey: Array = cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)
        self.context = Context(threads=1, target=target)

    def tensor(self, array: Array | None = None, image_format: str = "") -> Tensor:
        return Tensor(self.context, array, image_format)

    def function(
        self, name: str, inputs: Sequence[Tensor | None], params: str = "", outputs: int = 1
    ) -> tuple[Function, list[Tensor]]:
        results = [self.tensor() for _ in range(outputs)]
        return Function(name, inputs, results, params), results

    def compare(
        self,
        name: str,
        inputs: Sequence[Tensor | None],
        params: str,
        theirs: Callable[[Array], object],
        tolerance: float = 0,
    ) -> Contest:
        """For one output, which `theirs` writes into the array that it is given."""
        ours, (result,) = self.function(name, inputs, params)
        ours()
        expected = np.zeros_like(result.read())
        return Contest(
            ours, lambda: theirs(expected), lambda _: within(result.read(), expected, tolerance)
        )


def within(ours: Array, theirs: Array, tolerance: float) -> tuple[bool, str]:
    difference = float(np.abs(ours.astype(np.float64) - theirs).max())
    return difference <= tolerance, f"within {difference:.2g}" if difference else "equal"


CASES: dict[str, Callable[[Scene], Contest]] = {}


def case(title: str) -> Callable[[Callable[[Scene], Contest]], None]:
    """Adds a row to the table."""
    return lambda prepare: CASES.update({title: prepare})


def filter_case(
    title: str, name: str, theirs: Callable[[Array, Array], object], tolerance: float = 0
) -> None:
    """`theirs` takes the source and the destination. OpenCV rounds where we truncate."""

    @case(title)
    def _(scene: Scene) -> Contest:
        inputs = [scene.tensor(scene.grey)]
        return scene.compare(name, inputs, "", lambda dst: theirs(scene.grey, dst), tolerance)


def gaussian(size: int) -> Callable[[Array, Array], object]:
    return lambda src, dst: cv2.GaussianBlur(src, (size, size), 0, dst, 0, cv2.BORDER_REPLICATE)


def box(src: Array, dst: Array) -> object:
    return cv2.blur(src, (3, 3), dst, borderType=cv2.BORDER_REPLICATE)


filter_case("Gaussian 3x3", "gaussian3x3", gaussian(3), tolerance=1)
filter_case("Gaussian 5x5", "gaussian5x5", gaussian(5), tolerance=1)
filter_case("Box 3x3", "box3x3", box, tolerance=1)
filter_case("Median 3x3", "median3x3", lambda src, dst: cv2.medianBlur(src, 3, dst))
filter_case("Dilate", "dilate", lambda src, dst: cv2.dilate(src, np.ones((3, 3), np.uint8), dst))


@case("Sobel 3x3, both outputs")
def _(scene: Scene) -> Contest:
    ours, results = scene.function("sobel3x3", [scene.tensor(scene.grey)], outputs=2)
    expected = np.zeros((2, HEIGHT, WIDTH), np.int16)
    return Contest(
        ours,
        lambda: cv2.spatialGradient(scene.grey, expected[0], expected[1], 3, cv2.BORDER_REPLICATE),
        lambda _: within(np.stack([each.read() for each in results]), expected, 0),
    )


@case("Canny, thresholds 50 and 150")
def _(scene: Scene) -> Contest:
    return scene.compare(
        "canny_edge",
        [scene.tensor(scene.grey)],
        "lower_threshold=50 upper_threshold=150",
        lambda dst: cv2.Canny(scene.grey, 50, 150, dst),
    )


def corner_contest(
    scene: Scene, name: str, params: str, theirs: Callable[[], Any], places: Callable[[Any], Array]
) -> Contest:
    ours, (corners, count) = scene.function(
        name, [scene.tensor(scene.grey)], f"{params} capacity=100000", outputs=2
    )

    def check(result: Any) -> tuple[bool, str]:
        found = {(x, y) for x, y, _ in corners.read()[: count.read()[0]]}
        expected = {(x, y) for x, y in places(result).reshape(-1, 2)}
        share = len(found & expected) / max(len(found), len(expected))
        return share >= 0.95, f"{share:.1%} of {len(expected)} corners alike"

    return Contest(ours, theirs, check)


@case("FAST, threshold 20")
def _(scene: Scene) -> Contest:
    # Suppression would differ: OpenCV drops both of two equal neighbours, and we keep one.
    peer = cv2.FastFeatureDetector.create(20, nonmaxSuppression=False)
    return corner_contest(
        scene,
        "fast_corners",
        "threshold=20",
        lambda: peer.detect(scene.grey),
        lambda points: np.asarray(cv2.KeyPoint.convert(points)),
    )


@case("Harris corners")
def _(scene: Scene) -> Contest:
    return corner_contest(
        scene,
        "harris_corners",
        "quality=0.01 min_distance=5",
        lambda: cv2.goodFeaturesToTrack(scene.grey, 0, 0.01, 5, useHarrisDetector=True),
        np.asarray,
    )


@case("Half pyramid, one step")
def _(scene: Scene) -> Contest:
    # OpenCV always keeps the even pixels, and so do we of an odd size. Level 0 is the image itself.
    image = scene.grey[:-1, :-1].copy()
    base, half = scene.tensor(image), scene.tensor()
    expected = np.zeros((HEIGHT // 2, WIDTH // 2), np.uint8)
    return Contest(
        Function("gaussian_pyramid_half", [base], [base, half], "border=reflect"),
        lambda: cv2.pyrDown(image, expected),
        lambda _: within(half.read(), expected, 1),
    )


@case("Bilinear scale to 1280x720")
def _(scene: Scene) -> Contest:
    return scene.compare(
        "scale",
        [scene.tensor(scene.grey)],
        "height=720 width=1280",
        lambda dst: cv2.resize(scene.grey, (1280, 720), dst),
        tolerance=1,
    )


@case("Area scale up from 1280x720")
def _(scene: Scene) -> Contest:
    small = scene.grey[:720, :1280].copy()
    return scene.compare(
        "scale",
        [scene.tensor(small)],
        f"height={HEIGHT} width={WIDTH} interpolation=area",
        lambda dst: cv2.resize(small, (WIDTH, HEIGHT), dst, interpolation=cv2.INTER_AREA),
        tolerance=1,
    )


@case("Bilinear affine warp, by 15 degrees")
def _(scene: Scene) -> Contest:
    matrix = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 15, 1).astype(np.float32)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return scene.compare(
        "warp_affine",
        [scene.tensor(scene.grey), scene.tensor(matrix)],
        "border=constant",
        lambda dst: cv2.warpAffine(scene.grey, matrix, (WIDTH, HEIGHT), dst, flags),
        tolerance=8,  # OpenCV rounds positions to 1/32 of a pixel
    )


@case("Optical flow of 500 points, with both pyramids")
def _(scene: Scene) -> Contest:
    shift = np.array([[1, 0, 5.25], [0, 1, -3.5]])
    moved = cv2.warpAffine(scene.grey, shift, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
    points = cv2.goodFeaturesToTrack(scene.grey, 500, 0.001, 10).reshape(-1, 2)
    levels: list[Tensor] = []
    steps = []
    for frame in (scene.grey, moved):
        pyramid = [scene.tensor(frame), scene.tensor(), scene.tensor(), scene.tensor()]
        steps.append(Function("gaussian_pyramid_half", pyramid[:1], pyramid))
        levels += pyramid
    count = scene.tensor(np.full(2, len(points), np.int32))
    flow, (tracked, _status) = scene.function(
        "optical_flow", [scene.tensor(points), count, None, *levels], outputs=2
    )

    def ours() -> None:
        for step in (*steps, flow):
            step()

    def check(theirs: tuple[Array, Array, Array]) -> tuple[bool, str]:
        share = np.mean(np.linalg.norm(tracked.read() - theirs[0], axis=1) < 0.1)
        return bool(share >= 0.95), f"{share:.0%} within 0.1 px"

    estimates = points.copy()
    return Contest(
        ours, lambda: cv2.calcOpticalFlowPyrLK(scene.grey, moved, points, estimates), check
    )


@case("HOG people detector, at every scale")
def _(scene: Scene) -> Contest:
    peer = cv2.HOGDescriptor()
    svm = np.asarray(peer.getDefaultPeopleDetector(), np.float32)
    peer.setSVMDetector(svm)
    # Both list every window above a low threshold, so that there is something to compare.
    ours, (detections, count) = scene.function(
        "hog_multi_detection",
        [scene.tensor(scene.grey), scene.tensor(svm)],
        "threshold=-1.5 overlap=1",
        outputs=2,
    )

    def check(theirs: tuple[Array, Array]) -> tuple[bool, str]:
        found = {tuple(row[:4]): row[4] for row in detections.read()[: count.read()[0]]}
        matches = sum(
            abs(found.get(tuple(rectangle), np.inf) - score) < 0.05
            for rectangle, score in zip(*theirs, strict=True)
        )
        windows = max(len(found), len(theirs[0]))
        return bool(matches >= 0.95 * windows), f"{matches} of {windows} windows alike"

    return Contest(
        ours, lambda: peer.detectMultiScale(scene.grey, -1.5, (8, 8), (0, 0), 1.05, 0), check
    )


def camera_frame(scene: Scene) -> tuple[Array, Tensor]:
    frame = nv12(scene.rgb)
    return frame, Tensor(scene.context, frame, "NV12", (HEIGHT, WIDTH))


@case("NV12 to RGB")
def _(scene: Scene) -> Contest:
    frame, src = camera_frame(scene)
    return scene.compare(
        "color_convert",
        [src],
        "format=RGB888 standard=bt601 range=limited",
        lambda dst: cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12, dst),
        tolerance=1,
    )


@case("NV12 to a normalised 224x224 input")
def _(scene: Scene) -> Contest:
    frame, src = camera_frame(scene)
    rgb = np.zeros_like(scene.rgb)
    params = "height=224 width=224 layout=NCHW mean=128,128,128 deviation=64,64,64"
    ours, (dst,) = scene.function("preprocess", [src], f"{params} standard=bt601 range=limited")

    def theirs() -> Array:
        cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12, rgb)
        return cv2.dnn.blobFromImage(rgb, 1 / 64, (224, 224), (128, 128, 128))

    return Contest(ours, theirs, lambda blob: within(dst.read(), blob, 2 / 64))


@case("Integral image")
def _(scene: Scene) -> Contest:
    ours, (dst,) = scene.function("integral_image", [scene.tensor(scene.grey)])
    sums = np.zeros((HEIGHT + 1, WIDTH + 1), np.int32)
    return Contest(
        ours, lambda: cv2.integral(scene.grey, sums), lambda _: within(dst.read(), sums[1:, 1:], 0)
    )


@case("Histogram equalisation")
def _(scene: Scene) -> Contest:
    return scene.compare(
        "equalize_histogram",
        [scene.tensor(scene.grey)],
        "",
        lambda dst: cv2.equalizeHist(scene.grey, dst),
    )


def measure(options: Options, report: Report) -> None:
    if not (titles := [title for title in CASES if options.wants(title)]):
        return
    cv2.setNumThreads(1)
    scene = Scene()
    report.paragraph(f"{machine()}; OpenCV {cv2.__version__}.")
    report.table("Function", "Ours, ms", "OpenCV, ms", "Speed", "Ours, in copies", "Outputs")
    spare = np.zeros_like(scene.grey)
    ratios, copies = [], []
    for title in titles:
        contest = CASES[title](scene)
        contenders = (contest.ours, contest.theirs, lambda: np.copyto(spare, scene.grey))
        first = race(contenders, rounds=1, repeats=1)
        rounds = options.rounds or max(2, round(MILLISECONDS_A_CASE / (3 * sum(first))))
        ours, theirs, copy = race(contenders, rounds)
        agree, verdict = contest.check(contest.theirs())
        if not agree:
            report.failures.append(f"{title}: the outputs disagree: {verdict}")
            continue
        ratios.append(theirs / ours)
        copies.append(copy)
        figures = f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.2f}x", f"{ours / copy:.1f}"
        report.row(title, *figures, verdict)
    if copies:
        report.paragraph(f"Copying the grey image takes {min(copies):.3f} ms.")
    report.speed_target("Vision against OpenCV, 1 thread", ratios, 1.7, 1.0)

"""Whole networks against onnxruntime."""

import numpy as np
import pytest

from benchmarks.library import Context, Graph
from onnx_models import assert_close, reference, summarize

PRETRAINED = {
    "mnist": (1, 1, 28, 28),
    "super_resolution": (1, 1, 224, 224),
    "ultraface_rfb_320": (1, 3, 240, 320),
    "fastestdet": (1, 3, 352, 352),
}
EXPORTED = (
    *("resnet50", "mobilenet_v2", "mobilenet_v3", "efficientnet_b0", "shufflenet_v2"),
    *("squeezenet", "googlenet", "densenet121", "convnext_tiny", "vit_small"),
)


def check(context, path, image):
    graph = Graph(context, path)
    assert_close(graph(image), reference(path)(image))
    assert summarize(graph).host_functions == 0


@pytest.mark.parametrize("name", PRETRAINED)
def test_pretrained_models(context, test_data, name):
    image = np.random.default_rng(0).random(PRETRAINED[name], np.float32)
    check(context, test_data / "models" / f"{name}.onnx", image)


@pytest.mark.full
@pytest.mark.parametrize("exporter", ["torchscript", "dynamo"])
@pytest.mark.parametrize("name", EXPORTED)
def test_pytorch_exports(context, root, name, exporter):
    path = root / "build/models" / f"{name}.{exporter}.onnx"
    assert path.is_file(), "scripts/test --full exports it"
    check(context, path, np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32))


@pytest.mark.full
@pytest.mark.parametrize("threads", [1, 2, 4, 8])
@pytest.mark.parametrize("name", ["x_400mf", "x_1_6gf", "y_400mf", "y_1_6gf"])
def test_regnets(root, name, threads):
    """Their grouped convolutions are in chains or not, as the thread count decides."""
    image = np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)
    check(Context(threads), root / f"build/models/regnet_{name}.onnx", image)


@pytest.mark.full
def test_a_regnet_on_neon(root, aarch64, tmp_path):
    path = root / "build/models/regnet_y_400mf.onnx"
    image = np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)
    np.save(tmp_path / "image.npy", image)
    flags = (f"--input={tmp_path}/image.npy", f"--output={tmp_path}", "--threads=1")
    aarch64("arm-compute", "run", path, *flags)
    assert_close([np.load(tmp_path / "0.npy")], reference(path)(image))

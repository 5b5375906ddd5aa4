"""Each graph example against its PyTorch twin; scripts/export_twins.py makes the references."""

import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest

from graph_examples import Seeded
from twins.seeded import SMALL, Reference, thin

ROOT = Path(__file__).parents[2]
EVERY = sorted(path.stem.removeprefix("graph_") for path in ROOT.glob("examples/graph_*.c"))


def kept(name):
    return Reference.load(ROOT / f"tests/data/twins/{name}.npz")


def fresh(name):
    path = ROOT / f"build/twins/{name}.npz"
    assert path.is_file(), "scripts/test --full makes it"
    return Reference.load(path)


def prepare(name, reference, tmp_path_factory):
    folder = tmp_path_factory.mktemp(name)
    yield Seeded(name, reference, folder)
    shutil.rmtree(folder)  # VGG's weights are half a gigabyte


@pytest.fixture(scope="module", params=SMALL)
def small(request, tmp_path_factory):
    yield from prepare(request.param, kept(request.param), tmp_path_factory)


@pytest.fixture(scope="module", params=EVERY)
def any_size(request, tmp_path_factory):
    yield from prepare(request.param, fresh(request.param), tmp_path_factory)


def error_of(name, actual, expected):
    if actual.size > expected.size:
        actual = thin(actual)
    if name == "detections":  # equal scores may come in either order
        distances = np.abs(actual[:, None] - expected)[..., 2:].max(2)
        distances[actual[:, None, 1] != expected[:, 1]] = np.inf
        assert np.count_nonzero(actual[:, 2]) == len(expected) > 0
        return distances.min(0).max() / np.abs(expected[:, 2:]).max()
    return np.abs(actual.reshape(expected.shape) - expected).max() / np.abs(expected).max()


def check(outputs, reference, tolerance=1e-4):
    errors = {name: error_of(name, outputs[name], reference.outputs[name]) for name in outputs}
    print(", ".join(f"{name} {error:.1e}" for name, error in errors.items()))
    assert all(error <= tolerance for error in errors.values()), errors


def check_half_precision(build, example):
    _, outputs = example.run(build, "--type=F16")
    outputs.pop("detections", None)  # rounding decides between boxes whose scores are close
    check(outputs, example.reference, 2e-2)
    assert all(
        error_of(name, y, example.reference.outputs[name]) > 1e-5 for name, y in outputs.items()
    )


def check_quantized(build, example):
    if "classifier_main" not in (ROOT / f"examples/graph_{example.name}.c").read_text():
        example.run(build, "--type=QASYMM8", status=2)
        return
    text, outputs = example.run(build, "--type=QASYMM8")
    assert "Calibrated on 1 image." in text
    agreement = np.corrcoef(outputs["logits"], example.reference.outputs["logits"])[0, 1]
    print(f"correlation {agreement:.4f}")
    assert 0.99 < agreement < 1 - 1e-7


def test_a_small_graph_matches_its_twin(native, small):
    check(small.run(native)[1], small.reference)


def test_a_small_graph_matches_in_nchw_without_fast_math(native, small):
    text, outputs = small.run(native, "--layout=NCHW", "--no-fast-math")
    assert "Data layout : NCHW\nFast math : off" in text
    if "picture" in outputs:
        outputs["picture"] = outputs["picture"].transpose(0, 2, 3, 1)
    check(outputs, small.reference)


def test_a_small_graph_runs_in_half_precision(native, small):
    check_half_precision(native, small)


def test_only_a_small_classifier_is_quantized(native, small):
    check_quantized(native, small)


@pytest.mark.full
def test_a_small_graph_matches_on_arm(aarch64, small):
    check(small.run(aarch64)[1], small.reference)


@pytest.mark.full
@pytest.mark.parametrize("name", SMALL)
def test_the_kept_answers_are_the_twins(name):
    """If not: scripts/export_twins.py --small tests/data/twins"""
    assert kept(name).weights == fresh(name).weights
    check(fresh(name).outputs, kept(name), 2e-5)


@pytest.mark.full
@pytest.mark.parametrize("target", ["NEON", "CL"])
def test_a_graph_matches_its_twin(native, any_size, target):
    text, outputs = any_size.run(native, f"--target={target}")
    check(outputs, any_size.reference)
    if any_size.name.startswith("deepspeech"):
        best = any_size.reference.outputs["logits"].argmax(1)
        letters = [*" abcdefghijklmnopqrstuvwxyz'", ""]
        assert f"Transcript : {''.join(letters[i] for i, _ in itertools.groupby(best))}\n" in text


@pytest.mark.full
def test_a_graph_runs_in_half_precision(native, any_size):
    check_half_precision(native, any_size)


@pytest.mark.full
def test_only_a_classifier_is_quantized(native, any_size):
    check_quantized(native, any_size)

"""What was written against a release, or stored by one, still works.

Nothing in tests/compatibility/programs or tests/data/compatibility may change: add to them.
"""

import json
import os
import re
import shutil

import numpy as np
import onnxruntime
import pytest

import public_api
from manual import ROOT, run
from run_tests import OCLGRIND

STORED = ROOT / "tests/data/compatibility/0.1"


def test_the_api_keeps_what_was_released(native):
    new = public_api.current(native)
    changelog = (ROOT / "CHANGELOG.md").read_text()
    broken = public_api.unlisted_breaks(public_api.recorded(), new, changelog)
    assert broken == {}, "these were released: keep them, or give an upgrade step in CHANGELOG.md"
    if os.environ.get("AC_UPDATE_API"):
        public_api.record(new)


@pytest.mark.parametrize(
    ("changelog", "is_allowed"),
    [
        ("## Unreleased\n### Upgrading\n- `ac_f` takes no `b`.\n### Fixed\n", True),
        ("## Unreleased\n### Upgrading\n- `ac_f2` takes no `b`.\n", False),
        ("## Unreleased\n### Upgrading\n### Fixed\n- `ac_f` takes no `b`.\n", False),
        ("## Unreleased\n## 0.1\n### Upgrading\n- `ac_f` takes no `b`.\n", False),
    ],
)
def test_a_break_needs_an_upgrade_step(changelog, is_allowed):
    old, new = {"call ac_f": ["a", "b"]}, {"call ac_f": ["a"]}
    assert (public_api.unlisted_breaks(old, new, changelog) == {}) == is_allowed


@pytest.mark.parametrize(
    ("subject", "new", "is_kept"),
    [
        ("struct s", "a b c", True),
        ("struct s", "a c b", False),
        ("call f", "a b c", False),
        ("flags p", "c b a", True),
        ("flags p", "a c", False),
        ("inputs f", "a b c?", True),
        ("inputs f", "a b c", False),
    ],
)
def test_what_counts_as_a_break(subject, new, is_kept):
    assert public_api.keeps(subject, ["a", "b"], new.split()) == is_kept


@pytest.fixture
def program(native, tmp_path):
    """Builds one against the shared libraries, and runs it in an empty folder."""

    def build_and_run(name, *arguments, env=None):
        folder, source = native.folder / "lib", ROOT / f"tests/compatibility/programs/{name}.c"
        flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}", f"-L{folder}"]
        libraries = ["-larm_compute_c_utils", "-larm_compute_c", f"-Wl,-rpath,{folder}"]
        run("cc", *flags, source, *libraries, "-o", tmp_path / name)
        return run(tmp_path / name, *arguments, cwd=tmp_path, env=os.environ | (env or {}))

    return build_and_run


def test_functions_and_dumps(program):
    assert program("vision") == (STORED / "vision.txt").read_text()


def test_a_folder_of_weights(program):
    weights = {file.stem: np.load(file) for file in STORED.glob("weights/*.npy")}
    image = (np.arange(48) * 37 % 256).reshape(4, 4, 3) / 255
    windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3), (0, 1))
    x = np.einsum("yxchw,ochw->yxo", windows, weights["conv.weight"])
    x = (x - weights["norm.running_mean"]) / np.sqrt(weights["norm.running_var"] + 1e-5)
    x = np.maximum(x * weights["norm.weight"] + weights["norm.bias"], 0)
    scores = np.exp(weights["head.weight"] @ x.transpose(2, 0, 1).ravel() + weights["head.bias"])
    lines = [
        f"{scores[i] / scores.sum():.4f} - [id = {i}], {('ant', 'bee', 'cat')[i]}"
        for i in np.argsort(-scores)
    ]
    output = program("network", STORED / "weights", "--threads=1")
    assert output.splitlines() == ["---------- Top 3 predictions ----------", *lines]


def test_a_model(program, tmp_path):
    model = ROOT / "tests/data/onnx/sample.onnx"
    session = onnxruntime.InferenceSession(model)
    (end,) = session.get_inputs()
    x = np.random.default_rng(0).random([n if isinstance(n, int) else 8 for n in end.shape], "f")
    np.save(tmp_path / "x.npy", x)
    assert program("model", model, "x.npy", "y.npy") == ""
    expected = session.run(None, {end.name: x})[0]
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), expected, atol=1e-5)


def test_a_program_cache_and_a_tuners_file(program, tmp_path):
    """They are Oclgrind's, whose device has the same name on every machine."""
    names = ["programs.bin", "tunings.bin"]
    for name in names:
        shutil.copy(STORED / name, tmp_path)
    log = program("stores", *names, *(f"copy of {name}" for name in names), env=OCLGRIND)
    for name in names:
        assert (tmp_path / f"copy of {name}").read_bytes() == (STORED / name).read_bytes()
    assert "510" in log.splitlines()
    # A kernel or a driver that has changed since is built and tuned again.
    outcomes = re.findall(r"(?:program cache|tuner): ([^:]*):", log)
    assert outcomes in (["hit", "hit"], ["miss (stale)", "tuned"], ["miss", "tuned"]), log
    if outcomes[0] == "miss":  # The program has other defines now, so the old entries stay.
        header = 16
        for name in names:
            assert (STORED / name).read_bytes()[header:] in (tmp_path / name).read_bytes()


def paths(value, prefix=""):
    """The keys of a JSON value, each with those above it."""
    if isinstance(value, list):
        return {path for each in value for path in paths(each, prefix)}
    if not isinstance(value, dict):
        return {prefix}
    return {path for key, each in value.items() for path in paths(each, f"{prefix}.{key}")}


@pytest.mark.parametrize(
    "line", (STORED / "json_keys.txt").read_text().splitlines(), ids=lambda line: line.split(":")[0]
)
def test_the_tools_json_keeps_its_keys(native, line):
    command, _, keys = line.partition(":")
    found = paths(json.loads(native("arm-compute", *command.split(), "--json").stdout))
    assert set(keys.split()) <= found

"""Fixtures for the programs that scripts/test builds, and for data outside the repository."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from run_tests import QEMU_AARCH64

ROOT = Path(__file__).resolve().parents[2]
# Their default status, 1, would pass for an expected failure.
SANITIZERS = {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}


def pytest_itemcollected(item):
    """Lets -k choose tests by their fixtures, as in -k 'not aarch64'."""
    item.extra_keyword_matches.update(item.fixturenames)


def pytest_runtest_setup(item):
    if item.get_closest_marker("full") and not os.environ.get("AC_TEST_FULL"):
        pytest.skip("runs with scripts/test --full")


class Build:
    """A call runs one of its programs in the root folder: native("graph_lenet", "--help")."""

    def __init__(self, name, emulator=()):
        self.folder = ROOT / "build" / name
        self.emulator = emulator

    def path(self, program):
        path = self.folder / "bin" / program
        assert path.is_file(), f"{path} is missing; scripts/test builds it"
        return path

    def __call__(self, program, *arguments, status=0, env=None, cwd=ROOT):
        """Returns the finished process, whose exit status must be `status` unless that is None."""
        process = subprocess.run(
            [*self.emulator, self.path(program), *map(str, arguments)],
            cwd=cwd,
            env=os.environ | SANITIZERS | (env or {}),
            capture_output=True,
            errors="replace",
            check=False,
        )
        assert status in (None, process.returncode), process.stdout + process.stderr
        return process


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def native():
    return Build("native")


@pytest.fixture(scope="session")
def aarch64():
    """The AArch64 build, on an emulated Cortex-A53."""
    return Build("arm64-v8a", QEMU_AARCH64)


@pytest.fixture(scope="session", params=["native", "sanitize"])
def tool(request):
    """Runs arm-compute, plain and then under ASan and UBSan: tool("info", path)."""
    return partial(Build(request.param), "arm-compute")


@pytest.fixture(scope="session")
def test_data():
    """The folder with the third-party models/ and photos/."""
    if not os.environ.get("AC_TEST_DATA"):
        pytest.skip("AC_TEST_DATA is not set")
    return Path(os.environ["AC_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def fetch_weights(root):
    """Gives the folder of a graph example's trained weights, or skips the test."""

    def fetch(name):
        folder = root / "build/weights" / name
        command = [sys.executable, root / "scripts/fetch_weights.py", name]
        if not folder.is_dir() and subprocess.run(command, check=False).returncode != 0:
            pytest.skip("the weights cannot be downloaded")
        return folder

    return fetch


@pytest.fixture(scope="session")
def trained_weights(fetch_weights):
    return fetch_weights("resnet18")


@pytest.fixture(scope="session")
def people_svm_file(root, tmp_path_factory):
    path = tmp_path_factory.mktemp("svm") / "people.npy"
    subprocess.run([sys.executable, root / "scripts/export_hog_svm.py", path], check=True)
    return path


@pytest.fixture(scope="session", params=["cpu", pytest.param("opencl", marks=pytest.mark.full)])
def target(request):
    return request.param


@pytest.fixture(scope="session")
def context(target):
    """The library in this process. If it crashes, pytest prints the test's stack and fails."""
    from benchmarks.library import Context  # only here, as it loads the native build

    os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")
    return Context(2, target)


@pytest.fixture(params=["cpu", "opencl"])
def op(request, native, tmp_path):
    """Runs a function on arrays, where None is an input left out, and returns its outputs."""

    def call(line, *inputs):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        flags = [f"--target={request.param}", f"--output={folder}/out"]
        for index, array in enumerate(inputs):
            path = folder / f"{index}.npy"
            if array is not None:
                np.save(path, array)
            flags.append(f"--input={'none' if array is None else path}")
        native("arm-compute", "op", *line.split(), *flags)
        return [np.load(path) for path in sorted(folder.glob("out/*.npy"))]

    return call

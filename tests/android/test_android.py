"""The Android build, with the stand-in for an NDK that scripts/check_android makes."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import onnx
import pytest

from android.stand_in_ndk import PREBUILT
from run_tests import scons_command
from toolchains import ARCHITECTURES

ROOT = Path(__file__).resolve().parents[2]
NDK = ROOT / "build/stand_in_ndk"
CLANG = NDK / PREBUILT / "bin/clang"
EXAMPLE = ROOT / "examples/android"
EMULATORS = {
    "arm64-v8a": ["qemu-aarch64", "-cpu", "max", "-p", "16384"],
    "armv7a": ["qemu-arm", "-cpu", "cortex-a9"],
    "x86_64": [],
}


def run(*command):
    process = subprocess.run(list(map(str, command)), cwd=ROOT, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@dataclass
class App:
    arch: str
    abi: str
    folder: Path

    @property
    def installed(self):
        return self.folder / "arm_compute_c" / self.abi

    @property
    def target(self):
        return f"{ARCHITECTURES[self.arch].android_triple}24"

    def scons(self, *arguments):
        run(*scons_command(), "-k", "os=android", f"arch={self.arch}", f"ndk={NDK}", *arguments)


@pytest.fixture(scope="module", params=os.environ["AC_ANDROID_ARCHITECTURES"].split())
def app(request, tmp_path_factory):
    """The example with the library beside it. Installing compiles, and links against the stubs."""
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("app") / "cpp")
    made = App(request.param, request.param.replace("armv7a", "armeabi-v7a"), folder)
    made.scons("install", f"install_dir={made.installed}")
    return made


def check_loadable(file):
    """Returns the symbols that it exports."""
    headers = run("llvm-readelf-19", "--file-header", "--segments", "--dynamic", file)
    assert re.search(r"Type:\s+DYN", headers)
    assert set(re.findall(r"LOAD .* (0x\w+)\n", headers)) == {"0x4000"}
    assert "TEXTREL" not in headers
    assert " TLS " not in headers  # which the loader has from API 29
    needed = set(re.findall(r"Shared library: \[lib(.*)\.so\]", headers))
    assert {"c"} <= needed <= {"c", "m", "dl", "log", "android", "arm_compute_c"}
    return run("llvm-nm-19", "--dynamic", "--defined-only", "--just-symbol-name", file).split()


def test_libraries_and_tool_are_what_android_loads(app):
    for name in ("libarm_compute_c.so", "libarm_compute_c_utils.so"):
        library = app.installed / "lib" / name
        assert not library.is_symlink()
        assert f"Library soname: [{name}]" in run("llvm-readelf-19", "--dynamic", library)
        assert {symbol[:3] for symbol in check_loadable(library)} == {"ac_"}
    check_loadable(app.installed / "bin/arm-compute")


def test_stubs_refuse_a_call_of_a_later_api(app, tmp_path):
    source = tmp_path / "late.c"
    source.write_text("#include <stdlib.h>\nvoid *late(void) { return aligned_alloc(64, 64); }")
    flags = ["-shared", "-Wl,--no-undefined", "-o", tmp_path / "late.so"]
    with pytest.raises(AssertionError, match="undefined symbol: aligned_alloc"):
        run(CLANG, f"--target={app.target}", source, *flags)


def test_static_programs_run_on_musl(app):
    folder = f"build/android-{app.arch}/bin"
    tool, lenet = f"{folder}/arm-compute", f"{folder}/graph_lenet"
    app.scons("extra_link_flags=-static", tool, lenet)
    assert run(*EMULATORS[app.arch], lenet).endswith("Test passed\n")
    assert ", 0 failed" in run(*EMULATORS[app.arch], tool, "selftest")


def test_example_builds_with_cmake_and_exports_what_java_declares(app):
    settings = {
        "CMAKE_SYSTEM_NAME": "Linux",  # CMake's own Android support looks for more of the NDK
        "CMAKE_C_COMPILER": CLANG,
        "CMAKE_C_COMPILER_TARGET": app.target,
        "CMAKE_C_FLAGS": "-Wall -Wextra -Werror",
        "CMAKE_SHARED_LINKER_FLAGS": "-Wl,--no-undefined",
        "ANDROID_ABI": app.abi,
    }
    build = app.folder / "build"
    run("cmake", "-S", app.folder, "-B", build, *(f"-D{k}={v}" for k, v in settings.items()))
    run("cmake", "--build", build)
    declared = re.findall(r"native \w+ (\w+)\(", (EXAMPLE / "Classifier.java").read_text())
    expected = sorted(f"Java_com_example_camera_Classifier_{name}" for name in declared)
    assert sorted(check_loadable(build / "libclassifier.so")) == expected


def write_model(path):
    """Scores each channel in each quarter of the picture: class 4 * channel + 2 * row + column."""
    pool = onnx.helper.make_node("AveragePool", ["x"], ["y"], kernel_shape=[8, 8], strides=[8, 8])
    # The bias settles ties, in favour of the top and then the left.
    bias = onnx.numpy_helper.from_array(np.float32([[0.03, 0.02], [0.01, 0]]), "bias")
    add = onnx.helper.make_node("Add", ["y", "bias"], ["scores"])
    image = onnx.helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [1, 3, 16, 16])
    scores = onnx.helper.make_tensor_value_info("scores", onnx.TensorProto.FLOAT, [1, 3, 2, 2])
    graph = onnx.helper.make_graph([pool, add], "quarters", [image], [scores], [bias])
    onnx.save(onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 13)]), path)


def test_example_classifies_camera_planes_with_a_model_from_memory(app, tmp_path):
    program, model = tmp_path / "app", tmp_path / "model.onnx"
    source, library = "tests/android/programs/app.c", app.installed / "lib/libarm_compute_c.a"
    run(CLANG, f"--target={app.target}", "-static", "-I.", source, library, "-llog", "-o", program)
    write_model(model)

    def launch(*arguments):
        return run(*EMULATORS[app.arch], program, *arguments).splitlines()

    red, green, blue = "76,85,255", "150,44,21", "29,255,107"
    frames = {
        f"{red},48,64,2,0": "0",
        f"{blue},48,64,2,0": "8",  # only the addresses change
        f"{green},48,64,1,0": "4",
        f"{green},30,38,2,180": "5",
        f"{blue},30,38,2,270": "10",
    }
    assert launch(model, *frames) == list(frames.values())

    thrown = "java/lang/RuntimeException: "
    assert launch("missing.onnx") == [f"{thrown}there is no asset 'missing.onnx'"]
    assert launch("LICENSE")[0].startswith(f"{thrown}LICENSE: ")
    refusal, _, recovered = launch(model, f"{red},48,64,2,720", f"{blue},48,64,2,0")
    assert refusal.startswith(f"{thrown}preprocess: quarter_turns")
    assert recovered == "8"


def test_manifest_names_every_driver_that_the_library_tries():
    tried = re.findall(r'"(lib[\w-]+\.so)"', (ROOT / "src/backends/opencl/driver.c").read_text())
    lines = ElementTree.parse(EXAMPLE / "AndroidManifest.xml").iter("uses-native-library")
    assert {tuple(line.attrib.values()) for line in lines} == {(name, "false") for name in tried}

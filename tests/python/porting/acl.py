"""Builds every twin's call into one AArch64 program with Debian's ACL, and runs it under qemu."""

import subprocess
from pathlib import Path

import numpy as np

from benchmarks.common import unpack_packages
from manual import ROOT, run
from porting.twin import DTYPES, TWINS
from run_tests import QEMU_AARCH64

FOLDER = ROOT / "build/benchmark/acl"
HEADERS = FOLDER / "root/usr/include/aarch64-linux-gnu"
DRIVER = Path(__file__).with_name("driver.cpp")


def statements(twin):
    tensors = "".join(f"Tensor *{name} = &at({i}); " for i, name in enumerate(twin.operands))
    return f"{tensors}{twin.acl_class} f; f.configure({twin.arguments}); execute(f);"


def calls():
    return sorted({statements(twin) for twin in TWINS})


def build():
    """ACL's headers are slow to compile, so all calls share a file, and the program is kept."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not (FOLDER / "root").exists():
        unpack_packages(FOLDER / "root", "libarm-compute-dev=20.08*", with_dependencies=False)
    table = "".join(f"    [] {{ {call} }},\n" for call in calls())
    text = f"{DRIVER.read_text()}\nconst std::vector<void (*)()> CALLS = {{\n{table}}};\n"
    source, program = FOLDER / "twins.cpp", FOLDER / "twins"
    if not program.exists() or source.read_text() != text:
        program.unlink(missing_ok=True)
        source.write_text(text)
        archives = FOLDER / "root/usr/lib/aarch64-linux-gnu"
        libraries = (archives / f"libarm_compute{part}-static.a" for part in ("", "_core"))
        options = ("-static", "-Wno-deprecated-declarations", "-isystem", HEADERS, "-o", program)
        run("aarch64-linux-gnu-g++", *options, source, *libraries)
    return program


def describe(operand):
    if operand is None:
        return "UNKNOWN"
    info = operand.info
    words = (operand.type, info.format, info.channels, info.layout, info.scale, info.zero_point)
    return " ".join(map(str, (*words, *reversed(operand.sizes))))


def answer(program, twin, folder):
    """Gives ACL's outputs, in C's order."""
    for index, operand in enumerate(twin.operands.values()):
        if operand is not None:
            (folder / str(index)).write_bytes(operand.tobytes())
    number = calls().index(statements(twin))
    command = [*QEMU_AARCH64, program, str(number), *map(describe, twin.operands.values())]
    process = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert process.returncode == 0, process.stderr
    outputs = []
    for index, (name, line) in enumerate(
        zip(twin.operands, process.stdout.splitlines(), strict=True)
    ):
        if name in twin.outputs:
            type, *sizes = line.split()
            values = np.fromfile(folder / str(index), DTYPES[type])
            outputs.append(values.reshape([int(size) for size in reversed(sizes)]))
    return outputs

"""The program cache and the tuner across processes, and the OpenCL examples."""

import re
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from run_tests import OCLGRIND, POCL


def entries(path):
    """Reads the format that docs/opencl.md gives."""
    data = path.read_bytes()
    magic, version, count = struct.unpack_from("<8sII", data)
    assert (magic[:4], version) == (b"ACCL", 1)
    keys, at = [], 16
    for _ in range(count):
        checksum, key, stamp, value = struct.unpack_from("<QIIQ", data, at)
        end, fnv = at + 24 + key + stamp + value, 0xCBF29CE484222325
        for byte in data[at + 8 : end]:
            fnv = (fnv ^ byte) * 0x100000001B3 % 2**64
        assert fnv == checksum
        keys.append(data[at + 24 : at + 24 + key].decode())
        at = end
    assert at == len(data)
    return keys


def test_a_second_start_compiles_nothing(native, tmp_path):
    cache = tmp_path / "cache.bin"
    command = ("graph_lenet", "--target=CL", f"--cl-cache={cache}", "--verbose")
    # PoCL finishes a kernel at its first launch, which only its own log shows.
    env = POCL | {
        "POCL_KERNEL_CACHE": "0",
        "POCL_WORK_GROUP_SPECIALIZATION": "1",
        "POCL_DEBUG": "llvm",
    }
    first, second = native(*command, env=env), native(*command, env=env)
    compiled = re.compile(r"file for kernel (\w+)")
    assert "multiply_wide_tile" in compiled.findall(first.stderr)
    assert compiled.findall(second.stderr) == []
    assert first.stderr.count("cache: miss") == len(entries(cache)) > 0
    assert second.stderr.count("cache: hit") == len(entries(cache))
    assert "miss" not in second.stderr
    assert "on the CPU" not in second.stderr
    assert "[id = 7]" in second.stdout.split("-\n")[1].splitlines()[0]


def test_another_drivers_cache_is_a_miss_and_is_kept(native, tmp_path):
    cache = tmp_path / "cache.bin"
    assert "Oclgrind" in native("cl_cache", f"--file={cache}", env=OCLGRIND).stdout
    command = ("graph_lenet", "--target=CL", f"--cl-cache={cache}", "--verbose")
    assert "hit" not in native("cl_cache", f"--file={cache}", "--verbose", env=POCL).stderr
    assert "0.9997 - [id = 7]" in native(*command, env=POCL).stdout
    assert len({key.split("\n")[0] for key in entries(cache)}) == 2


def test_two_writers_keep_each_others_programs(native, tmp_path):
    cache = f"--cl-cache={tmp_path / 'cache.bin'}"
    commands = [("graph_lenet", "--target=CL", cache), ("cl_events", cache)] * 2
    with ThreadPoolExecutor(len(commands)) as pool:
        outputs = list(pool.map(lambda command: native(*command, env=POCL).stdout, commands))
    assert "0.9997 - [id = 7]" in outputs[0]
    for command in commands[:2]:
        assert "miss" not in native(*command, "--verbose", env=POCL).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["cache.bin"]


def test_an_unwritable_cache_is_an_error(native, tmp_path):
    cache = tmp_path / "missing/cache.bin"
    failure = native("cl_sgemm", "--size=4", f"--cl-cache={cache}", env=POCL, status=1)
    assert f"{cache}: cannot write it" in failure.stderr


def test_a_tuned_network_gives_the_same_answer(native, tmp_path):
    file = tmp_path / "tuner.bin"
    command = ("graph_lenet", "--target=CL", "--no-enable-cl-cache", f"--tuner-file={file}")
    tuned = native(*command, "--enable-tuner", "--tuner-mode=rapid", env=POCL)
    again = native(*command, "--verbose", env=POCL)
    assert "0.9997 - [id = 7]" in tuned.stdout
    assert again.stdout.split("Top 5")[1] == tuned.stdout.split("Top 5")[1]
    assert again.stderr.count("tuner: hit") == len(entries(file)) > 0


@pytest.mark.parametrize(
    ("program", "code"), [("neon_sgemm", "Target : NEON"), ("cl_sgemm", ":opencl")]
)
def test_sgemm(native, tmp_path, program, code):
    random = np.random.default_rng(0)
    matrices = {"a": (33, 20), "b": (20, 17), "c": (33, 17)}
    for name, shape in matrices.items():
        matrices[name] = random.standard_normal(shape)
        np.save(tmp_path / name, matrices[name])
    flags = [f"--{name}={tmp_path / name}.npy" for name in (*matrices, "output")]
    assert code in native(program, *flags, "--alpha=0.5", "--beta=-2", env=POCL).stdout
    expected = 0.5 * matrices["a"] @ matrices["b"] - 2 * matrices["c"]
    np.testing.assert_allclose(np.load(tmp_path / "output.npy"), expected, atol=1e-5)


def test_events_time_each_function(native):
    lines = native("cl_events", "--image=data/chelsea.png", env=POCL).stdout.splitlines()
    times = {line.split()[0]: float(line.split()[1]) for line in lines if "on the device" in line}
    assert list(times) == ["scale", "median3x3", "gaussian5x5"]
    assert all(time > 0 for time in times.values())

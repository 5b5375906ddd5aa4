"""What the tool says of the processor. tests/backends/cores.c has the recorded topologies."""

import json
import os
import platform
import subprocess
from pathlib import Path

import pytest

from manual import run

A53, A55, EXYNOS_M3, A76 = 0x410FD034, 0x410FD051, 0x531F0020, 0x414FD0B1


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")


@pytest.fixture
def phone(aarch64, tmp_path, monkeypatch):
    """The tool on a made-up phone, whose last online core is a big one and may really be used."""
    allowed = sorted(os.sched_getaffinity(0))
    if len(allowed) < 2 or allowed[-1] > 60:
        pytest.skip("needs two cores, and not a server's")

    def start(big_midr, *arguments):
        last = allowed[-1]
        sysfs = tmp_path / "sys/devices/system/cpu"
        write(sysfs, {"present": f"0-{last + 1}", "online": f"0-{last}"})
        for core in range(last + 1):
            files = {
                "regs/identification/midr_el1": hex(big_midr if core == last else A55),
                "cpufreq/cpuinfo_max_freq": 2704000 if core == last else 1794000,
                "cache/index2/level": 2,
                "cache/index2/size": "2048K" if core == last else "256K",
                "cache/index2/shared_cpu_list": core,
            }
            write(sysfs / f"cpu{core}", files)
        write(sysfs, {f"cpu{last}/cpufreq/related_cpus": f"{last} {last + 1}"})
        container = {
            "proc/self/cgroup": "0::/",
            "proc/self/mountinfo": "30 24 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw",
            "sys/fs/cgroup/cpu.max": "300000 100000",
        }
        write(tmp_path, container)
        monkeypatch.setenv("AC_TEST_ROOT", str(tmp_path))
        return run(*aarch64.emulator, "-cpu", "max", aarch64.path("arm-compute"), *arguments)

    return start, allowed[-1]


def test_devices_describes_a_phone_that_claims_too_much(phone):
    start, last = phone
    text = start(EXYNOS_M3, "devices")
    assert text.startswith(f"cpu: neon, 1 threads on cores {last},")
    for line in (
        "features: neon; claimed, but missing from some cores: dotprod i8mm fp16",
        "Cortex-A55 r0p1, in order (a55), little, 1794 MHz, L2 256 KiB",
        f"cores {last}-{last + 1}: Exynos M3 r1p0, 2704 MHz, L2 2048 KiB",
        f"offline: {last + 1}",
        "CPU quota: 3 cores",
        "blocks fit: L1 32 KiB, L2 512 KiB",
    ):
        assert f" {line}\n" in text


def test_devices_has_it_all_as_json(phone):
    start, last = phone
    cpu = json.loads(start(A76, "devices", "--json", "--without=dotprod", "--cores=all"))["cpu"]
    assert cpu["features"] == ["neon", "fp16"]
    assert (cpu["masked_features"], cpu["false_features"]) == (["dotprod", "i8mm"], [])
    assert (cpu["offline"], cpu["quota"], cpu["block_l2_bytes"]) == (str(last + 1), 3, 256 << 10)
    little, big = cpu["clusters"]
    assert (little["kind"], little["is_little"]) == ("a55", True)
    assert big == {
        "cores": f"{last}-{last + 1}",
        "model": "Cortex-A76 r4p1",
        "midr": "0x414fd0b1",
        "kind": "out-of-order",
        "is_little": False,
        "kilohertz": 2704000,
        "capacity": 0,
        "caches": [{"level": 2, "bytes": 2 << 20, "shared_by": 1}],
    }


@pytest.mark.parametrize(("midr", "cpu"), [(A53, "cortex-a53"), (A55, "cortex-a76")])
def test_selftest_passes_with_the_code_of_in_order_cores(aarch64, tmp_path, monkeypatch, midr, cpu):
    sysfs = tmp_path / "sys/devices/system/cpu"
    last = max(os.sched_getaffinity(0))
    write(sysfs, {"present": f"0-{last}", "online": f"0-{last}"})
    write(sysfs, {f"cpu{n}/regs/identification/midr_el1": hex(midr) for n in range(last + 1)})
    monkeypatch.setenv("AC_TEST_ROOT", str(tmp_path))
    tool = (*aarch64.emulator, "-cpu", cpu, aarch64.path("arm-compute"))
    assert "in order" in run(*tool, "devices")
    assert " 0 failed" in run(*tool, "selftest", "convolution", "gemm", "fully_connected")


def test_bench_visits_each_kind_of_core(phone):
    start, last = phone
    report = json.loads(start(A76, "selftest", "--bench", "--json", "threshold"))
    assert "x Cortex-A55 r0p1, 2 x Cortex-A76 r4p1" in report["processor"]
    assert [each["model"] for each in report["bench"]] == ["Cortex-A55 r0p1", "Cortex-A76 r4p1"]
    assert all(len(each["kernels"]) == 1 for each in report["bench"])
    report = json.loads(start(A76, "selftest", "--bench", "--json", "threshold", "--cores=fast"))
    assert [each["core"] for each in report["bench"]] == [last]


def test_an_emulated_processor_takes_no_caches_from_its_host(aarch64):
    if platform.machine() != "x86_64":
        pytest.skip("an Arm host's cores are identified")
    cpu = json.loads(aarch64("arm-compute", "devices", "--json").stdout)["cpu"]
    assert [each["caches"] for each in cpu["clusters"] if each["caches"]] == []
    assert (cpu["block_l1_bytes"], cpu["block_l2_bytes"]) == (32 << 10, 512 << 10)


def test_this_machines_caches_are_those_that_lscpu_finds(native):
    if platform.machine() != "x86_64" or not Path("/sys/devices/system/cpu/cpu0/cache").is_dir():
        pytest.skip("needs the caches of an x86 processor")
    listed = json.loads(subprocess.check_output(["lscpu", "--caches", "--bytes", "--json"]))
    data = [each for each in listed["caches"] if each["type"] != "Instruction"]
    first = json.loads(native("arm-compute", "devices", "--json").stdout)["cpu"]["clusters"][0]
    assert [each["bytes"] for each in first["caches"]] == [int(x["one-size"]) for x in data[:3]]
    assert first["model"] in Path("/proc/cpuinfo").read_text()

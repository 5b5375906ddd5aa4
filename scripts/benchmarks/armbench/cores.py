"""The cores that can be emulated, and the files that tell a guest which one it is on."""

import os
from dataclasses import dataclass
from pathlib import Path

from run_tests import SME2_CPU

ARMV8 = "fp asimd evtstrm aes pmull sha1 sha2 crc32 cpuid"
ARMV8_2 = f"{ARMV8} atomics fphp asimdhp asimdrdm lrcpc dcpop asimddp"
ARMV9 = f"{ARMV8_2} sve sve2 i8mm bf16 svei8mm svebf16"


@dataclass(frozen=True)
class Core:
    title: str
    qemu_cpu: str
    variant: int  # this and the part are fields of the register MIDR
    part: int
    features: str
    l1_kib: int
    l2_kib: int
    model: str  # in_order.py's or llvm-mca's; without one, only instructions are counted

    @property
    def has_half_arithmetic(self) -> bool:
        return "asimdhp" in self.features


CORES = {
    "a53": Core("A53", "cortex-a53", 0, 0xD03, ARMV8, 32, 512, "a53"),
    "a55": Core("A55", "cortex-a76", 2, 0xD05, ARMV8_2, 32, 128, "a55"),
    "a72": Core("A72", "cortex-a72", 0, 0xD08, ARMV8, 32, 1024, "cortex-a72"),
    "a76": Core("A76", "cortex-a76", 4, 0xD0B, ARMV8_2, 64, 512, "neoverse-n1"),
    "sme2": Core("SME2", SME2_CPU, 0, 0xD8C, f"{ARMV9} sme sme2", 64, 1024, ""),
}


def sysfs_files(core: Core, number: int, every: str) -> dict[str, object]:
    mask = f"{1 << number:x}"
    files: dict[str, object] = {
        "cpufreq/cpuinfo_max_freq": 2_000_000,
        "regs/identification/midr_el1": f"0x0000000041{core.variant}f{core.part:x}1",
        "topology/physical_package_id": 0,
        "topology/thread_siblings": mask,
    }
    for name in ("core_id", "thread_siblings_list", "core_cpus_list"):
        files[f"topology/{name}"] = number
    for name in ("core_siblings_list", "cluster_cpus_list", "package_cpus_list"):
        files[f"topology/{name}"] = every
    caches = (1, "Data", core.l1_kib), (1, "Instruction", core.l1_kib), (2, "Unified", core.l2_kib)
    for index, (level, kind, kib) in enumerate(caches):
        facts = {"level": level, "type": kind, "size": f"{kib}K", "coherency_line_size": 64}
        facts |= {"shared_cpu_map": mask, "shared_cpu_list": number}
        files |= {f"cache/index{index}/{name}": value for name, value in facts.items()}
    return files


def write_root(core: Core, root: Path, system: Path) -> None:
    """qemu looks for a guest's files in `root` first, so each library chooses its own kernels.

    `system` has the guest's shared libraries.
    """
    count, cpus = os.cpu_count() or 1, "sys/devices/system/cpu"
    every = f"0-{count - 1}"
    files: dict[str, object] = {f"{cpus}/{n}": every for n in ("possible", "present", "online")}
    files["proc/cpuinfo"] = "".join(
        f"processor\t: {number}\nBogoMIPS\t: 50.00\nFeatures\t: {core.features}\n"
        f"CPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: {core.variant:#x}\n"
        f"CPU part\t: {core.part:#x}\nCPU revision\t: 1\n\n"
        for number in range(count)
    )
    for number in range(count):
        own = sysfs_files(core, number, every)
        files |= {f"{cpus}/cpu{number}/{name}": value for name, value in own.items()}
    for name, value in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{value}\n")
    for name in ("lib", "usr"):
        (root / name).symlink_to(system / name)

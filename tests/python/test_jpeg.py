"""JPEGs as webcams and drones write them read as in OpenCV, and damaged ones are refused."""

import re
import subprocess

import cv2
import numpy as np
import pytest

from conftest import ROOT, SANITIZERS, Build
from manual import run

FRAME, HUFFMAN, QUANTIZATION, SCAN, END = 0xC0, 0xC4, 0xDB, 0xDA, 0xD9
RESTARTS = range(0xD0, 0xD8)


def unpack_newer_stb(folder):
    """Debian 13 has stb_image 2.30. From 2.28 on, it reports success where 2.27 gave up."""
    query = ("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian")
    if not (mirrors := run(*query).split()):
        pytest.skip("apt knows no Debian mirror")
    keys = "/usr/share/keyrings/debian-archive-keyring.gpg"
    (folder / "sources.list").write_text(f"deb [signed-by={keys}] {mirrors[0]} trixie main\n")
    (folder / "lists/partial").mkdir(parents=True)
    settings = [f"Etc::SourceList={folder}/sources.list", "Etc::SourceParts=/dev/null"]
    settings += [f"Cache={folder}", f"State::Lists={folder}/lists", "State::status=/dev/null"]
    apt = ["apt-get", "-qq", *(f"-oDir::{setting}" for setting in settings)]
    run(*apt, "update")
    run(*apt, "download", "libstb-dev", cwd=folder)
    run("dpkg", "-x", *folder.glob("*.deb"), folder)
    assert "v2.30" in (folder / "usr/include/stb/stb_image.h").read_text()[:30]


@pytest.fixture(
    scope="module", params=["native", "sanitize", pytest.param("newer_stb", marks=pytest.mark.full)]
)
def program(request, tmp_path_factory):
    if request.param != "newer_stb":
        return Build(request.param).path("arm-compute")
    folder, build = tmp_path_factory.mktemp("stb"), Build("native").folder
    unpack_newer_stb(folder)
    options = ("-O1", "-fwrapv", f"-I{ROOT}", f"-I{folder}/usr/include", "-o", folder / "tool")
    libraries = (build / f"lib/libarm_compute_c{part}.a" for part in ("_utils", ""))
    run("gcc", *options, "utils/files/stb.c", *build.glob("**/utils/cli/**/*.o"), *libraries, "-lm")
    return folder / "tool"


@pytest.fixture
def load(program, tmp_path):
    """Gives a file's pixels, or the error."""

    def call(contents):
        (tmp_path / "in.jpg").write_bytes(contents)
        command = [program, "convert", tmp_path / "in.jpg", tmp_path / "out.npy"]
        process = subprocess.run(command, env=SANITIZERS, capture_output=True, text=True)
        assert process.returncode in (0, 1), process.stderr
        return process.stderr if process.returncode else np.load(tmp_path / "out.npy")

    return call


def encode(grey=False, **options):
    photo = cv2.imread(str(ROOT / "data/chelsea.png"), int(not grey))[90:149, 140:215]
    flags = {getattr(cv2, f"IMWRITE_JPEG_{key.upper()}"): value for key, value in options.items()}
    return cv2.imencode(".jpg", photo, [x for flag in flags.items() for x in flag])[1].tobytes()


FILES = {
    "plain": encode(),
    "restarts": encode(rst_interval=2),
    "full_chroma": encode(rst_interval=1, sampling_factor=0x111111, quality=100),
    "grey": encode(grey=True, rst_interval=7, quality=30),
    "optimised": encode(rst_interval=3, optimize=1),
    "progressive": encode(progressive=1),
    "progressive_restarts": encode(progressive=1, rst_interval=3),
}
STANDARD_TABLES = ["plain", "restarts", "full_chroma", "grey"]


def parts(file):
    """Each marker, with all up to the next. These files have none inside a segment."""
    return re.split(rb"(?=\xff[\xc0-\xfe])", file)[1:]


def edit(file, markers, change):
    return b"".join(change(part) if part[1] in markers else part for part in parts(file))


def without_tables(file, slots=(0x00, 0x10, 0x01, 0x11)):
    return edit(file, [HUFFMAN], lambda table: b"" if table[4] in slots else table)


def with_spare(file, spare, markers=range(0xC0, 0xFF)):
    """The file's signature ends with the first byte of its second marker."""
    start, first, *rest = parts(file)
    return start + first + edit(b"".join(rest), markers, lambda part: spare + part)


def with_one_id(file):
    def replace(part, start, step, count):
        changed = bytearray(part)
        changed[start : start + step * count : step] = bytes(count)
        return changed

    file = edit(file, [FRAME], lambda frame: replace(frame, 10, 3, frame[9]))
    return edit(file, [SCAN], lambda scan: replace(scan, 5, 2, scan[4]))


def with_blank_band(scan):
    end = 2 + scan[3]
    return scan[: end - 3] + bytes(3) + scan[end:]


ANY_FILE = {
    "unchanged": lambda file: file,
    "one_spare_zero": lambda file: with_spare(file, b"\0"),
    "spare_zeros": lambda file: with_spare(file, bytes(37)),
    "spare_noise": lambda file: with_spare(file, b"\x12\xff\0\xab\xcd\x80\x01\x7f"),
    "fill_bytes": lambda file: with_spare(file, b"\xff" * 5),
    "spare_then_fill_bytes": lambda file: with_spare(file, b"\0\x55\0\xff\xff"),
    "reserved_marker_at_restarts": lambda file: with_spare(file, b"\xff\x23\x45", RESTARTS),
    "restart_after_the_last_interval": lambda file: with_spare(file, b"\xff\xd3", [END]),
    "long_padding_before_the_end": lambda file: with_spare(file, bytes(70000), [END]),
    "padding_after_the_end": lambda file: file + bytes(999) + b"\xff" * 9,
    "next_frame_after_the_end": lambda file: file + FILES["grey"][:700],
    "no_end_marker": lambda file: file[:-2],
    "padding_for_the_end_marker": lambda file: file[:-2] + bytes(500),
}
MOTION_JPEG = {
    "no_tables": without_tables,
    "no_chroma_tables": lambda file: without_tables(file, (0x01, 0x11)),
    "no_ac_tables": lambda file: without_tables(file, (0x10, 0x11)),
    "no_tables_and_spare_bytes": lambda file: with_spare(without_tables(file), bytes(4)),
    "avi_header": lambda file: without_tables(file).replace(b"JFIF\0", b"AVI1\0"),
    "blank_band_in_the_scan_header": lambda file: edit(file, [SCAN], with_blank_band),
    "one_id_for_all_components": with_one_id,
}


@pytest.mark.parametrize("name", FILES)
def test_a_camera_s_habits_change_no_pixel(load, name, tmp_path):
    clean = load(FILES[name])
    for habit, change in (ANY_FILE | (MOTION_JPEG if name in STANDARD_TABLES else {})).items():
        pixels = load(change(FILES[name]))
        assert np.array_equal(pixels, clean), f"{habit}: {pixels}"
        opencv = cv2.imread(str(tmp_path / "in.jpg"), cv2.IMREAD_COLOR_RGB)
        assert np.abs(np.atleast_3d(pixels) - opencv.astype(int)).max() <= 4, habit


def within_pixels(file, share):
    start = file.index(b"\xff\xda") + 14
    return start + int((len(file) - start) * share)


@pytest.mark.parametrize("name", FILES)
def test_lost_pixels_are_an_error_whatever_follows(load, name):
    file = FILES[name]
    for share in (0.01, 0.3, 0.62, 0.97):
        cut = within_pixels(file, share)
        for ending in (b"", file[-2:], bytes(9999), bytes(9999) + file[-2:], b"\xff" * 99, file):
            error = load(file[:cut] + ending)
            assert isinstance(error, str), (share, ending[:9])
            assert re.search("cut short|damaged", error)


DAMAGE = {
    "lost_interval": ("restarts", [0xD2], lambda interval: b"", "some are missing"),
    "lost_packet": ("plain", [SCAN], lambda scan: scan[:300] + scan[800:], "some are missing"),
    "unused_data": ("restarts", RESTARTS, lambda data: data[:-1] + b"\x5a" * 40, "wrongly coded"),
    "lost_restart": ("restarts", [0xD2], lambda interval: interval[2:], "some are missing"),
    "empty_interval": ("restarts", [0xD2], lambda interval: interval[:2], "some are missing"),
    "no_restart_interval": ("restarts", [0xDD], lambda segment: b"", "some are missing"),
    "no_code": ("plain", [SCAN], lambda scan: scan[:99] + b"\xff\0" * 4 + scan[99:], "coded"),
    "taller": ("plain", [FRAME], lambda frame: frame[:6] + b"\x70" + frame[7:], "missing"),
    "lost_own_tables": ("optimised", [HUFFMAN], lambda table: b"", "wrongly coded"),
    "no_quantization": ("plain", [QUANTIZATION], lambda table: b"", "lacks a quantisation table"),
    "third_table": ("plain", [SCAN], lambda scan: scan[:6] + b"\x22" + scan[7:], "lacks a Huffman"),
    "lost_scan": ("progressive", [SCAN], lambda scan: scan * (scan[7:9] != b"\1\5"), "order of"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_named(load, damage):
    name, markers, change, cause = DAMAGE[damage]
    assert cause in str(load(edit(FILES[name], markers, change)))

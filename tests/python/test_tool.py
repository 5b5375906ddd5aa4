"""The arm-compute tool, but for `op`."""

import csv
import json

import numpy as np
import pytest
from PIL import Image

FORMATS = "tests/data/formats"


def test_help_and_version(tool):
    assert tool("--version").stdout.startswith("arm-compute 0.")
    overview = tool("--help").stdout
    for command in ("devices", "info", "convert", "op"):
        assert f"\n  {command} " in overview
        assert tool(command, "--help").stdout.startswith(f"usage: arm-compute {command} ")
    assert tool(status=2).stderr == overview


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("inform", "'inform' is not a command"),
        ("info", "usage: arm-compute info FILE"),
        ("devices extra", "usage: arm-compute devices"),
        ("devices --fast", "'--fast' is not an option"),
        ("devices -xy", "'-xy' is not an option"),
        ("devices --json=1", "--json takes no value"),
        ("devices --threads", "--threads needs a value"),
        ("devices --threads=2x", "'2x' is not a whole number"),
        ("devices --target=gpu", "'gpu' is not NEON, CL, cpu or opencl"),
        ("devices --isa=sse", "--isa: 'sse' is not"),
        ("devices --verbose=3", "'3' is not 0, 1 or 2"),
        ("info a --padding=1,2", "'1,2' is not auto"),
        ("info a --pyramid=0", "1 to 32 levels"),
        ("info a --pyramid=2,1.5", "'1.5' is not half, orb or a scale"),
        ("convert a b.gif", "b.gif: the name must end in"),
    ],
)
def test_wrong_usage(tool, arguments, message):
    process = tool(*arguments.split(), status=2)
    assert message in process.stderr
    assert (process.stdout, process.stderr.count("\n")) == ("", 1)


def test_devices_says_why_there_is_no_opencl(tool, tmp_path):
    missing = {"AC_OPENCL_LIBRARY": str(tmp_path / 'no"driver.so')}
    text = tool("--threads", 3, "devices", "--isa=Portable", env=missing).stdout
    assert text.startswith("cpu: portable, 3 threads")
    assert 'no"driver.so' in text
    facts = json.loads(tool("devices", "--json", env=missing).stdout)
    assert facts["cpu"]["isa"] == facts["cpu"]["instruction_sets"][-1]
    assert tool("devices", env=missing).stdout.startswith(facts["cpu"]["name"] + ": ")
    assert facts["opencl"] == []
    assert 'no"driver.so' in facts["opencl_error"]
    refusal = tool("op", "scale", "--input=data/camera.png", "--target=CL", env=missing, status=1)
    assert 'no"driver.so' in refusal.stderr


def test_devices_lists_pocl(native):
    facts = json.loads(native("arm-compute", "devices", "--json").stdout)
    device = next(each for each in facts["opencl"] if "Portable" in each["platform"])
    assert device["name"] in native("arm-compute", "devices").stdout


def test_info_prints_just_the_dumps(tool, tmp_path):
    path = tmp_path / "frame.pgm"
    Image.new("L", (640, 480)).save(path)
    assert tool("info", path, "--padding=auto").stdout == (
        "c 1 d 2 e 1 type 1 format 1\ntotal size 331840\nstride 1 680 0\n"
        "first element offset 2724\nhas padding 1\n4 4 4 36\n"
    )
    assert tool("info", path, "--padding", "1,2,3,4").stdout.endswith("\n1 3 2 4\n")
    level = "level: {}\nc 1 d 2 e 1 type 1 format 1\ntotal size {}\nstride 1 {} 0\n"
    level += "first element offset 0\nhas padding 0\n"
    assert tool("info", path, "--pyramid=2").stdout == (
        "pyramid level: 2\n" + level.format(0, 307200, 640) + level.format(1, 76800, 320)
    )
    levels = json.loads(tool("info", path, "--pyramid=5,orb", "--json").stdout)["levels"]
    assert [each["shape"][1] for each in levels] == [640, 539, 453, 381, 320]


def test_info_shows_an_array(tool, tmp_path):
    array = np.arange(24, dtype=np.int16).reshape(2, 3, 4)
    np.save(tmp_path / "a.npy", array)
    text = tool("info", tmp_path / "a.npy", "--values").stdout
    assert text.startswith("c 1 d 3 e 2 type 8 format 0\ntotal size 48\nstride 2 8 24\n")
    assert text.endswith(f"S16 [2,3,4]: min 0, max 23, mean 11.5, NaN 0, infinite 0\n{array}\n")
    facts = json.loads(tool("info", tmp_path / "a.npy", "--json").stdout)
    assert tuple(facts["strides"]) == array.strides


def test_every_format_case_holds(tool, root, tmp_path):
    with (root / FORMATS / "cases.tsv").open() as table:
        cases = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert len(cases) > 100
    for case in cases:
        path, output = f"{FORMATS}/{case['file']}", tmp_path / "out.npy"
        if case["expected"] == "error":
            for command in (["convert", path, output], ["info", path]):
                message = tool(*command, status=1).stderr
                assert message.startswith(f"arm-compute: {path}: ")
                assert message.count("\n") == 1
            continue
        tool("convert", path, output)
        actual, expected = np.load(output), np.load(root / FORMATS / case["expected"])
        assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), path
        np.testing.assert_allclose(actual, expected, rtol=0, atol=float(case["tolerance"]))


def test_convert_writes_what_pillow_reads(tool, tmp_path):
    pixels = np.random.default_rng(1).integers(0, 256, (5, 7, 4), dtype=np.uint8)
    np.save(tmp_path / "a.npy", pixels)
    tool("convert", tmp_path / "a.npy", tmp_path / "a.PNG")
    for name, expected in (("b.png", pixels), ("b.ppm", pixels[..., :3])):
        tool("convert", tmp_path / "a.PNG", tmp_path / name)
        np.testing.assert_array_equal(Image.open(tmp_path / name), expected)
    tool("convert", tmp_path / "b.ppm", tmp_path / "grey.npy", "--gray")
    grey = pixels[..., :3] @ [0.299, 0.587, 0.114]
    np.testing.assert_allclose(np.load(tmp_path / "grey.npy"), grey, rtol=0, atol=0.501)


def test_a_hostile_file_name_stays_text(tool):
    message = tool("info", "%n\x1b]0;x\a\n猫.png", status=1).stderr
    assert message.startswith("arm-compute: %n\\x1b]0;x\\x07\\x0a猫.png: cannot open")

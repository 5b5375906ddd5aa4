"""The scripts that others rely on to notice a problem, or to supply a reference."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import check_layers
import fetch_weights
import run_tests


@pytest.mark.parametrize(
    ("source", "include", "header", "allowed"),
    [
        ("src/ops/a/b.c", '"runtime/x.h"', "src/runtime/x.h", True),
        ("src/ops/a/b.c", '"simd/x.h"', "src/simd/x.h", True),
        ("src/base/a.c", "<arm_compute/core/status.h>", "arm_compute/core/status.h", True),
        ("utils/cli/a.c", '"ops/registry.h"', "src/ops/registry.h", True),
        ("examples/a.c", '"utils/x.h"', "utils/x.h", True),
        ("src/graph/plan/a.c", '"graph/passes/x.h"', "src/graph/passes/x.h", True),
        ("src/graph/a.c", '"graph/plan/x.h"', "src/graph/plan/x.h", True),
        ("src/graph/passes/a.c", '"graph/plan/x.h"', "src/graph/plan/x.h", False),
        ("src/graph/recording/a.h", '"graph/constants/x.h"', "src/graph/constants/x.h", False),
        ("src/graph/plan/a.c", '"graph/x.h"', "src/graph/x.h", False),
        ("src/graph/other/a.c", '"graph/plan/x.h"', "src/graph/plan/x.h", False),
        ("src/runtime/a.c", '"ops/x.h"', "src/ops/x.h", False),
        ("src/runtime/a.c", '"../ops/x.h"', "src/ops/x.h", False),
        ("src/core/a.c", "<arm_compute/runtime/x.h>", "arm_compute/runtime/x.h", False),
        ("src/simd/a.h", '"base/x.h"', "src/base/x.h", False),
        ("src/graph/a.c", '"utils/x.h"', "utils/x.h", False),
        ("arm_compute/graph/a.h", '"base/x.h"', "src/base/x.h", False),
        ("utils/a.c", '"ops/registry.h"', "src/ops/registry.h", False),
        ("utils/cli/a.c", '"base/x.h"', "src/base/x.h", False),
        ("examples/a.c", '"src/base/x.h"', "src/base/x.h", False),
    ],
)
def test_layering(tmp_path, monkeypatch, source, include, header, allowed):
    monkeypatch.chdir(tmp_path)
    for name, text in ((header, ""), (source, f"#include <stdio.h>\n#include {include}\n")):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    assert len(list(check_layers.violations(Path(source)))) == (0 if allowed else 1)


@pytest.mark.parametrize(
    "definition",
    [
        "ac_status ac_higher(ac_plan *plan,\n    int index)\n{\n    return ac_lower();\n}\n",
        "ac_tensor *\nac_higher(void)\n{\n    return ac_lower();\n}\n",
        "const ac_operator ac_higher = {.infer = ac_lower};\n",
    ],
)
@pytest.mark.parametrize("higher", ["graph/plan", "graph", "import"])
def test_a_cycle_of_calls_is_refused_without_any_include(tmp_path, monkeypatch, higher, definition):
    monkeypatch.chdir(tmp_path)
    lower = Path("src/graph/passes/a.c")
    files = [lower, Path("src", higher, "b.c")]
    for path in files:
        path.parent.mkdir(parents=True, exist_ok=True)
    files[1].write_text(definition)
    monkeypatch.setattr(sys, "argv", ["check_layers.py", *map(str, files)])

    lower.write_text('/* ac_higher() */\nint ac_lower(void)\n{\n    return *"ac_higher";\n}\n')
    check_layers.main()
    lower.write_text("int ac_lower(void)\n{\n    return use(&ac_higher);\n}\n")
    with pytest.raises(SystemExit, match=r"a\.c:3: uses ac_higher of .*b\.c, but .* is below"):
        check_layers.main()


@pytest.mark.parametrize(
    ("script", "counts", "text"),
    [
        ("echo t.c:a; echo 1 passed, 0 failed, 2 skipped", (1, 0, 2), ""),
        ("echo FAILED t.c:a; echo 3 passed, 2 failed, 0 skipped; exit 1", (3, 2, 0), "t.c:a"),
        ("echo t.c:a; echo t.c:b; kill -KILL $$", (0, 1, 0), "CRASHED t.c:b"),
        ("echo t.c:a; exit 0", (0, 1, 0), "CRASHED t.c:a"),
        ("echo 1 passed, 0 failed, 0 skipped; echo leak >&2; exit 23", (1, 1, 0), "leak"),
    ],
)
def test_every_bad_ending_is_a_failure(script, counts, text):
    result = run_tests.run_c_tests(["sh", "-c", script], {})
    assert (result.passed, result.failed, result.skipped) == counts
    assert text in result.output


def test_oclgrind_log_survives_a_second_context():
    script = 'echo Invalid read >"$OCLGRIND_LOG"; : >"$OCLGRIND_LOG"; '
    result = run_tests.run_on_oclgrind(
        ["sh", "-c", script + "echo 1 passed, 0 failed, 0 skipped"], {}
    )
    assert result.failed == 1
    assert "Invalid read" in result.output


def test_fetch_without_a_network_says_so_in_one_line(tmp_path):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{refusing.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "no_proxy": "127.0.0.1",
        }
        process = subprocess.run(
            [sys.executable, fetch_weights.__file__, "resnet18", "--output", tmp_path / "weights"],
            env=os.environ | hub,
            capture_output=True,
            text=True,
        )
    assert process.returncode == 1
    assert process.stderr.startswith("fetch_weights: cannot download timm/resnet18.a1_in1k: ")
    assert process.stderr.count("\n") == 1
    assert not (tmp_path / "weights").exists()


@pytest.mark.parametrize(("built", "failed"), [("a.cl c.cl", 0), ("a.cl", 1), ("b.cl c.cl", 1)])
def test_rusticl_must_build_every_kernel_file(tmp_path, monkeypatch, built, failed):
    monkeypatch.chdir(tmp_path)
    Path("src").mkdir()
    for name, text in {"common": "", "a": '#include "b.cl"\n', "b": "", "c": ""}.items():
        Path(f"src/{name}.cl").write_text(text)
    monkeypatch.setattr(run_tests.mesa, "is_available", lambda: True)
    monkeypatch.setattr(run_tests.mesa, "llvmpipe_command", list)
    script = f"echo 1 passed, 0 failed, 0 skipped; printf 'built %s\\n' {built}"
    result = run_tests.run_on_rusticl(["sh", "-c", script], {}, builds_all=True)
    assert (result.passed, result.failed) == (1, failed)
    assert ("no test built" in result.output) == bool(failed)


def test_rusticl_is_skipped_where_mesa_cannot_be_had(monkeypatch):
    monkeypatch.setattr(run_tests.mesa, "is_available", lambda: False)
    result = run_tests.run_on_rusticl(["false"], {}, builds_all=True)
    assert (result.failed, result.skipped) == (0, 1)
    assert "x86-64" in result.output

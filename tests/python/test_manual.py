"""The manual's code compiles, its links lead somewhere, and the headers stand alone."""

import re

import pytest

from manual import ROOT, run
from run_tests import scons_command

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WARNINGS = ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}"]

# What the surrounding text says that a fragment's reader has at hand.
FRAGMENT = """
#include <arm_compute/arm_compute.h>
#include <arm_compute/utils/utils.h>
#include "backends/opencl/launch.h"

extern ac_context *context;
extern ac_graph *graph;
extern ac_function *blur;
extern ac_tensor *src, *dst, *input, *weights;
extern ac_tensor_info info;
extern struct _cl_command_queue *queue;
extern struct _cl_mem *frame, *buffer;
extern void *data, *pixels, *sample[];
extern size_t size, bytes, offset;
extern int samples, width, height;
extern const ac_cl_source ac_cl_negation;

ac_status fragment(%s)
{
%s
    return AC_OK;
}
"""


def c_blocks():
    for page in PAGES:
        for index, code in enumerate(
            re.findall(r"^```c\n(.*?)^```", page.read_text(), re.M | re.S)
        ):
            yield pytest.param(code, id=f"{page.name}-{index}")


@pytest.mark.parametrize("code", list(c_blocks()))
def test_code_compiles(code, tmp_path):
    source = tmp_path / "block.c"
    if code.startswith("kernel "):
        source.write_text(f'#include "common.cl"\n{code}')
        opencl = ["-x", "cl", "-cl-std=CL1.2", "--target=spir64", "-DT=float"]
        run("clang-19", *opencl, "-fsyntax-only", f"-I{ROOT}/src/backends/opencl", source)
        return
    operands = "const ac_call *call, const ac_operand *src, const ac_operand *dst"
    is_whole, is_internal = code.startswith("#include"), "ac_cl_launch" in code
    source.write_text(code if is_whole else FRAGMENT % (operands if is_internal else "void", code))
    run("gcc", "-std=c11", "-D_GNU_SOURCE", *WARNINGS, f"-I{ROOT}/src", source)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize(
    "compiler", [["gcc", "-xc", "-std=c11"], ["g++", "-xc++", "-std=c++11"]], ids=["C", "C++"]
)
def test_each_header_compiles_alone(compiler, tmp_path):
    sources = []
    for index, header in enumerate(ROOT.glob("arm_compute/**/*.h")):
        sources.append(tmp_path / f"{index}.c")
        sources[-1].write_text(f"#include <{header.relative_to(ROOT)}>\ntypedef int not_empty;\n")
    run(*compiler, "-pedantic", *WARNINGS, *sources)


@pytest.mark.full
def test_the_reference_builds_without_warnings():
    run(*scons_command(), "docs")
    assert "ac_gaussian5x5_configure" in (ROOT / "build/docs/html/filter_8h.html").read_text()

"""Each function against the Arm Compute Library (ACL) 20.08, ported as docs/porting.md says."""

import contextlib
import re
from importlib import import_module

import numpy as np
import pytest

from manual import ROOT
from porting import acl, ours
from porting.twin import TWINS, UNMATCHED

for group in (
    "vision",
    "neural",
    "recurrent",
    "quantized",
    "arithmetic",
    "rearranging",
    "detection",
):
    import_module(f"porting.{group}")


def rows(page, start, end):
    """The rows of the tables between two headings, by each name in their first cell."""
    text = (ROOT / "docs" / page).read_text().split(f"# {start}\n")[1].split(f"# {end}\n")[0]
    found = {}
    for names, rest in re.findall(r"^\| (?!ACL \||Function \|)(.*?) \|(.*)", text, re.M):
        for name in names.split(", "):
            found[name] = found.get(name, "") + rest
    return found


FUNCTIONS = rows("functions.md", "Vision", "Without an ACL name")
DIFFERENCES = rows("porting.md", "Functions that differ", "Not compared")
LEFT_OUT = rows("porting.md", "Not compared", "Other differences")


def test_each_function_is_compared_or_the_guide_says_why_not():
    assert {twin.name for twin in TWINS} == FUNCTIONS.keys() - LEFT_OUT.keys()
    assert DIFFERENCES.keys() | LEFT_OUT.keys() <= FUNCTIONS.keys()


def test_the_guide_has_each_recipe():
    for twin in TWINS:
        if twin.recipe or twin.misses:
            assert twin.name in DIFFERENCES
        if twin.recipe is UNMATCHED:
            assert "**No match**" in DIFFERENCES[twin.name], twin.name
        elif isinstance(twin.recipe, str):
            for setting in twin.recipe.split():
                key, row = setting.split("=")[0], DIFFERENCES[twin.name]
                assert setting in row or f"`{key}`" in row, f"{twin.name}: {setting}"


def as_list(outputs):
    return list(outputs) if isinstance(outputs, list | tuple) else [outputs]


def without_leading_ones(array):
    """As ACL has its shapes."""
    while array.ndim > 1 and len(array) == 1:
        array = array[0]
    return array


def difference(twin, results, answers):
    """Says how they differ, if they do."""
    for pair in zip(as_list(results), as_list(answers), strict=True):
        result, answer = map(without_leading_ones, pair)
        if result.shape != answer.shape:
            return f"the shape is {result.shape}, not {answer.shape}"
        largest = np.abs(answer[np.isfinite(answer)]).max()
        assert largest > 0 or twin.recipe is UNMATCHED, "zeros show nothing"
        tolerance = twin.tolerance or (1e-4 * largest if answer.dtype.kind == "f" else 0)
        errors = np.abs(result.astype(float) - answer)
        if (share := np.mean(~(errors <= tolerance))) > twin.misses:
            return f"{share:.1%} of the values are off, by up to {errors.max():g}"
    return None


@pytest.fixture(scope="module")
def program():
    return acl.build()


@pytest.mark.full
@pytest.mark.parametrize("twin", TWINS, ids=lambda twin: twin.name)
def test_a_port_gives_acl_s_numbers_once_it_follows_the_guide(twin, program, tmp_path):
    answers = acl.answer(program, twin, tmp_path)
    answers = twin.view(*answers) if twin.view else answers
    if twin.recipe is UNMATCHED:
        assert difference(twin, ours.run(twin), answers), "the guide need not warn"
        return
    assert not difference(twin, ours.run(twin, twin.recipe), answers), twin.arguments
    if twin.recipe:
        with contextlib.suppress(ours.connect()[0].LibraryError):
            assert difference(twin, ours.run(twin), answers), "the guide needs no recipe"


@pytest.mark.full
def test_acl_has_no_cpu_function_for_those_left_out(program):
    headers = acl.HEADERS.glob("arm_compute/runtime/*/functions/*.h")
    text = "".join(header.read_text() for header in headers)
    on_cpu = set(re.findall(r"^(?:class|using) (?:NE|CPP)(\w+)", text, re.M))
    assert "PoolingLayer" in on_cpu
    assert not on_cpu & LEFT_OUT.keys()

"""Check that includes and calls point one way. Run from the root: check_layers.py FILE..."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each layer may include itself and those before it.
LAYERS = ["base", "core", "runtime", "backends", "ops", "graph", "import", "utils"]
# The same for the folders of src/graph/. Its own files, which are the public calls, come last.
GRAPH_PARTS = ["recording", "constants", "passes", "plan", ""]
# The layer that implements each part of arm_compute/.
PUBLIC_LAYERS = {
    "core": "core",
    "runtime": "runtime",
    "functions": "ops",
    "graph": "graph",
    "arm_compute.h": "import",
}
# Errors and allocation in base are written in terms of these.
FOUNDATION = {Path(f"arm_compute/core/{name}.h") for name in ("allocator", "api", "status")}
TOOL_HEADER = Path("src/ops/registry.h")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
COMMENT_OR_STRING = re.compile(r'//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"')
# A function with its body, or an object with its value, that other files can link to.
DEFINITION = re.compile(
    r"^(?!static|typedef|extern)(?:__attribute__\S*\s)?(?:\w[\w *]*[ *])?(ac_\w+)"
    r"(?:\([^;{]*\)\s*\{|(?:\[\w*\])? =)",
    re.MULTILINE,
)


def resolve(source: Path, name: str) -> Path | None:
    """The project's file that an include names; None for system and generated headers."""
    candidates = (folder / name for folder in (source.parent, Path(), Path("src"), Path("tests")))
    return next((Path(os.path.relpath(path)) for path in candidates if path.is_file()), None)


def layer(path: Path) -> str:
    top, part = path.parts[:2]
    if path in FOUNDATION:
        return "base"
    return PUBLIC_LAYERS.get(part, part) if top == "arm_compute" else part


def graph_part(path: Path) -> str:
    return path.parts[2] if path.parts[0] == "src" and len(path.parts) > 3 else ""


def graph_objection(source: Path, used: Path) -> str | None:
    parts = graph_part(source), graph_part(used)
    for part in parts:
        if part not in GRAPH_PARTS:
            return f"{part} is not one of the parts of graph, {', '.join(GRAPH_PARTS[:-1])}"
    if GRAPH_PARTS.index(parts[0]) < GRAPH_PARTS.index(parts[1]):
        return f"graph/{parts[0]} is below graph/{parts[1]}"
    return None


def library_objection(source: Path, header: Path) -> str | None:
    if header.parts[0] not in ("src", "arm_compute"):
        return "the library includes only its own headers"
    if source.parts[0] == "arm_compute" and header.parts[0] == "src":
        return "a public header includes only public headers"
    user, used = layer(source), layer(header)
    if used == "simd":
        return None
    if user == "simd":
        return "simd depends on nothing"
    for name in (user, used):
        if name not in LAYERS:
            return f"{name} is not one of the layers {', '.join(LAYERS)}"
    if user == used == "graph" and header.parts[0] == "src":
        return graph_objection(source, header)
    return f"{user} is below {used}" if LAYERS.index(user) < LAYERS.index(used) else None


def objection(source: Path, header: Path) -> str | None:
    """Why source may not include header, if it may not."""
    user, used = source.parts[0], header.parts[0]
    if user in ("src", "arm_compute"):
        return library_objection(source, header)
    if user not in ("utils", "examples") or used in ("arm_compute", "utils", user):
        return None
    if source.is_relative_to("utils/cli") and header == TOOL_HEADER:
        return None
    return f"{user} may use only public headers"


def code_of(path: Path) -> str:
    """Without comments and strings, but with the same line numbers."""
    text = path.read_text(encoding="utf-8")
    return COMMENT_OR_STRING.sub(lambda found: "\n" * found[0].count("\n"), text)


def definitions() -> dict[str, Path]:
    """The file that defines each name of graph/ and import/."""
    paths = [*Path("src/graph").rglob("*.c"), *Path("src/import").rglob("*.c")]
    return {name: path for path in paths for name in DEFINITION.findall(code_of(path))}


def upward_calls(source: Path, defined: dict[str, Path]) -> Iterator[str]:
    """Includes do not show them all: any part may include the graph's public headers, and a lower
    header may declare what a higher part defines."""
    for number, line in enumerate(code_of(source).splitlines(), 1):
        for name in re.findall(r"\bac_\w+", line):
            if name in defined and (reason := library_objection(source, defined[name])):
                yield f"{source}:{number}: uses {name} of {defined[name]}, but {reason}"


def violations(source: Path) -> Iterator[str]:
    for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
        include = INCLUDE.match(line)
        header = resolve(source, include[1]) if include else None
        if header and (reason := objection(source, header)):
            yield f"{source}:{number}: includes {header}, but {reason}"


def main() -> None:
    sources = [Path(name) for name in sys.argv[1:]]
    defined = definitions()
    found = [violation for source in sources for violation in violations(source)]
    for source in sources:
        if source.parts[0] == "src":
            found += upward_calls(source, defined)
    if found:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()

"""Check that includes point one way. Run from the project's root: check_layers.py FILE..."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each layer may include itself and those before it.
LAYERS = ["base", "core", "runtime", "backends", "ops", "graph", "import", "utils"]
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


def resolve(source: Path, name: str) -> Path | None:
    """The project's file that an include names; None for system and generated headers."""
    candidates = (folder / name for folder in (source.parent, Path(), Path("src"), Path("tests")))
    return next((Path(os.path.relpath(path)) for path in candidates if path.is_file()), None)


def layer(path: Path) -> str:
    top, part = path.parts[:2]
    if path in FOUNDATION:
        return "base"
    return PUBLIC_LAYERS.get(part, part) if top == "arm_compute" else part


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


def violations(source: Path) -> Iterator[str]:
    for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
        include = INCLUDE.match(line)
        header = resolve(source, include[1]) if include else None
        if header and (reason := objection(source, header)):
            yield f"{source}:{number}: includes {header}, but {reason}"


def main() -> None:
    found = [violation for name in sys.argv[1:] for violation in violations(Path(name))]
    if found:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()

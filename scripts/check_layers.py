#!/usr/bin/env python3
"""Checks that each folder of src/ includes only the folders below it, and that the drop-in layers
in compat/ reach src/ only through their interface."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up.
LAYERS = ["base", "wgsl", "trace", "vulkan", "sync", "device", "resources", "pipelines",
          "commands", "queue", "surface", "capture", "capi"]
COMPAT_INTERFACE = ["common/core.h", "common/core.cpp", "common/core_errors.cpp",
                    "common/core_sharing.cpp"]
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def code_files(folder: Path) -> list[Path]:
    return [file for file in sorted(folder.glob("*/**/*")) if file.suffix in (".h", ".cpp", ".inc")]


def includes_of(file: Path) -> Iterator[tuple[int, str, str]]:
    """The line number, the opening bracket and the path of each #include."""
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if match := INCLUDE.match(line):
            yield number, match[1], match[2]


def faults_in_compat(source: Path, compat: Path, file: Path) -> Iterator[str]:
    if file.relative_to(compat).as_posix() not in COMPAT_INTERFACE:
        for number, _, path in includes_of(file):
            if ".." in path or (source / path).is_file():
                yield f"{file}:{number}: a drop-in layer may not include {path}; use common/core.h"


def faults_in(source: Path, file: Path) -> Iterator[str]:
    layer = file.relative_to(source).parts[0]
    if layer not in LAYERS:
        yield f"{file}: {layer}/ is not among the layers in {Path(__file__).name}"
        return
    allowed = LAYERS[:LAYERS.index(layer) + 1]
    for number, bracket, path in includes_of(file):
        if bracket == "<" and not (source / path).is_file():
            continue
        if ".." in path or "/" not in path:
            yield f"{file}:{number}: name {path} from the top of src/"
        elif path.split("/")[0] not in allowed:
            yield f"{file}:{number}: {layer}/ may not include {path}, which lies above it"


def main() -> int:
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "src"
    compat = source.parent / "compat"
    files, compat_files = code_files(source), code_files(compat)
    faults = [fault for file in files for fault in faults_in(source, file)]
    faults += [fault for file in compat_files for fault in faults_in_compat(source, compat, file)]
    print("\n".join(faults) or f"{len(files) + len(compat_files)} files keep to their layers")
    return 1 if faults or not files else 0


if __name__ == "__main__":
    sys.exit(main())

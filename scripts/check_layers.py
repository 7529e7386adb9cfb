#!/usr/bin/env python3
"""Checks that each folder of src/ includes only the folders below it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up.
LAYERS = ["base", "wgsl", "trace", "vulkan", "sync", "device", "resources", "pipelines",
          "commands", "queue", "surface", "capi"]
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def faults_in(source: Path, file: Path) -> Iterator[str]:
    layer = file.relative_to(source).parts[0]
    if layer not in LAYERS:
        yield f"{file}: {layer}/ is not among the layers in {Path(__file__).name}"
        return
    allowed = LAYERS[:LAYERS.index(layer) + 1]
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        bracket, path = match.groups()
        if bracket == "<" and not (source / path).is_file():
            continue
        if ".." in path or "/" not in path:
            yield f"{file}:{number}: name {path} from the top of src/"
        elif path.split("/")[0] not in allowed:
            yield f"{file}:{number}: {layer}/ may not include {path}, which lies above it"


def main() -> int:
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "src"
    files = [file for file in sorted(source.glob("*/**/*"))
             if file.suffix in (".h", ".cpp", ".inc")]
    faults = [fault for file in files for fault in faults_in(source, file)]
    print("\n".join(faults) or f"{len(files)} files keep to their layers")
    return 1 if faults or not files else 0


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Prints how many lines of each folder of src/ have run in a build of the coverage preset.

usage: coverage.py BUILD_DIR

The lines that have not run are listed in BUILD_DIR/uncovered.txt.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / "src"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    summary = build / "coverage.json"
    subprocess.run(["gcovr", "--root", str(SOURCES), "--object-directory", str(build),
                    "--json-summary", str(summary), "--txt", str(build / "uncovered.txt"),
                    str(build / "src")], cwd=build, check=True)

    lines: Counter[str] = Counter()
    reached: Counter[str] = Counter()
    for file in json.loads(summary.read_text(encoding="utf-8"))["files"]:
        for row in (str("src" / Path(file["filename"]).parent), "total"):
            lines[row] += file["line_total"]
            reached[row] += file["line_covered"]
    if not reached["total"]:
        sys.exit(f"error: no line has run in {build}")
    for row in sorted(+lines):
        print(f"{row:26} {reached[row]:6} of {lines[row]:6} {reached[row] / lines[row]:7.1%}")


if __name__ == "__main__":
    main()

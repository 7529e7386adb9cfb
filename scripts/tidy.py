#!/usr/bin/env python3
"""Runs clang-tidy on what a build compiles, skipping each file that has passed as it now is.

usage: tidy.py BUILD_DIR [PATH]...

A pass is remembered under a hash of the linter's version and settings, the compile command and
every file of the project that it reads. The hash leaves out where the checkout is.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLANG_TIDY = "clang-tidy-14"
MINGW = "x86_64-w64-mingw32"
ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "skua/tidy"


def fingerprint(entry: dict[str, str], settings: str) -> str:
    words = shlex.split(entry["command"])
    output = words.index("-o")
    del words[output:output + 2]
    rule = subprocess.run(words + ["-MM"], cwd=entry["directory"], capture_output=True, text=True,
                          check=False).stdout
    inputs = shlex.split(rule.replace("\\\n", " "))[1:] or [entry["file"]]
    digest = hashlib.sha256((settings + entry["command"].replace(str(ROOT), "")).encode())
    for name in inputs:
        digest.update(Path(entry["directory"], name).read_bytes().replace(bytes(ROOT), b""))
    return digest.hexdigest()


def command_for_clang(entry: dict[str, str], build: Path) -> list[str]:
    """Clang neither finds the C++ headers of Debian's MinGW nor knows one of its flags."""
    compiler, *words = shlex.split(entry["command"])
    if MINGW not in compiler:
        return ["-p", str(build)]
    headers = subprocess.check_output([compiler, "-print-file-name=include/c++"], text=True).strip()
    flags = [word for word in words[:words.index("-o")] if word != "-fno-keep-inline-dllexport"]
    if "++" in compiler:
        flags += [f"-isystem{headers}{part}" for part in ("", f"/{MINGW}", "/backward")]
    return ["--", f"--target={MINGW}", *flags]


def passes(entry: dict[str, str], build: Path, settings: str) -> bool:
    record = CACHE / fingerprint(entry, settings)
    if record.exists():
        return True
    result = subprocess.run([CLANG_TIDY, "--quiet", entry["file"],
                             "--extra-arg=-Wno-unknown-warning-option",
                             *command_for_clang(entry, build)],
                            cwd=entry["directory"], capture_output=True, text=True, check=False)
    if result.returncode == 0:
        record.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    wanted = [Path(path).resolve() for path in sys.argv[2:]] or [ROOT]
    commands = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    entries = {entry["file"]: entry for entry in commands
               if any(Path(entry["file"]).resolve().is_relative_to(path) for path in wanted)}
    version = subprocess.check_output([CLANG_TIDY, "--version"], text=True).splitlines()[0]
    settings = version + (ROOT / ".clang-tidy").read_text(encoding="utf-8")
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda entry: passes(entry, build, settings), entries.values()))
    print(f"clang-tidy: {results.count(True)} of {len(results)} files are clean")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Packs bindings/python and a libwgpu_native.so that was built here as a wheel."""

import argparse
import base64
import hashlib
import re
import subprocess
import sysconfig
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "bindings/python/skua_webgpu"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
STEM = f"{PACKAGE.name}-{PROJECT['version']}"
LICENCES = sorted(ROOT.glob("LICENSE-*"))

# Nothing in the wheel uses Python's C ABI. The library needs C and C++ libraries as new as this
# system's, so the tag makes none of manylinux's promises.
TAG = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())


def metadata() -> str:
    fields = [("Metadata-Version", "2.4"),
              ("Name", PROJECT["name"]),
              ("Version", PROJECT["version"]),
              ("Summary", PROJECT["description"]),
              ("License-Expression", PROJECT["license"]),
              *(("License-File", licence.name) for licence in LICENCES),
              ("Requires-Python", PROJECT["requires-python"]),
              *(("Requires-Dist", dependency) for dependency in PROJECT["dependencies"])]
    return "".join(f"{name}: {value}\n" for name, value in fields)


def for_cffi(header: str) -> str:
    """What cffi can read of a header of ours: the declarations, and macros that are one number."""
    for pattern, replacement in [
            (r"(?s)/\*.*?\*/|\\\n", ""),
            (r"(?s)#ifdef __cplusplus.*?#endif", ""),
            (r"(?m)^(#define \w+) \(\(\w+\)(0x\w+)\)$", r"\1 \2"),
            (r"(?m)^#(?!define \w+ 0x).*", ""),
            (r"\bWGPU_(EXPORT|NULLABLE) ", ""),
            (r"\n\s*\n", "\n")]:
        header = re.sub(pattern, replacement, header)
    return header


def stripped(library: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, library.name)
        subprocess.run(["strip", "-o", copy, library], check=True)
        return copy.read_bytes()


def record(files: dict[str, bytes], own_name: str) -> str:
    def digest(data: bytes) -> str:
        return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")

    lines = [f"{name},sha256={digest(data)},{len(data)}\n" for name, data in files.items()]
    return "".join(lines) + f"{own_name},,\n"


def pack(library: Path, folder: Path) -> Path:
    info = f"{STEM}.dist-info"
    sources = [*sorted(PACKAGE.glob("*.py")), PACKAGE / "py.typed"]
    files = {
        **{f"{PACKAGE.name}/{source.name}": source.read_bytes() for source in sources},
        f"{PACKAGE.name}/libwgpu_native.so": stripped(library),
        f"{PACKAGE.name}/skua.cdef": for_cffi((ROOT / "include/skua/skua.h").read_text()).encode(),
        **{f"{info}/licenses/{licence.name}": licence.read_bytes() for licence in LICENCES},
        f"{info}/METADATA": metadata().encode(),
        f"{info}/WHEEL": ("Wheel-Version: 1.0\nGenerator: skua\nRoot-Is-Purelib: false\n"
                          f"Tag: {TAG}\n").encode(),
    }
    files[f"{info}/RECORD"] = record(files, f"{info}/RECORD").encode()

    wheel = folder / f"{STEM}-{TAG}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)  # It has no date, so the wheel is reproducible.
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("folder", type=Path, help="where the wheel goes")
    arguments = parser.parse_args()
    print(pack(arguments.library, arguments.folder))

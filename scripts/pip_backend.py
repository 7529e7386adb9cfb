"""The build back end (PEP 517) that pyproject.toml names. It needs nothing from PyPI."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

# pip reads requires-python only from the wheel, which an older Python cannot make.
if sys.version_info < (3, 11):
    sys.exit("error: Skua's package needs Python 3.11 or later")

from pack_wheel import LICENCES, ROOT, STEM, metadata, pack

SOURCES = ["CMakeLists.txt", "bindings/python/skua_webgpu", "cmake", "compat", "include",
           "pyproject.toml", "scripts/pack_wheel.py", "scripts/pip_backend.py", "src",
           *(licence.name for licence in LICENCES)]


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: str | None = None) -> str:
    if sys.platform != "linux":
        sys.exit("error: Skua's package for Python is only for Linux")
    if not shutil.which("cmake"):
        sys.exit("error: building Skua needs cmake, and the rest of docs/getting-started.md")
    build = ROOT / "build/pip"
    subprocess.run(["cmake", "-S", ROOT, "-B", build, "-DSKUA_COMPAT=ON", "-DSKUA_INSTALL=OFF",
                    "-DSKUA_CLI=OFF"], check=True)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    subprocess.run(["cmake", "--build", build, "--target", "wgpu_native", "-j", jobs], check=True)
    return pack(build / "compat/libwgpu_native.so", Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"{STEM}.tar.gz"
    with tarfile.open(Path(sdist_directory, name), "w:gz") as archive:
        for source in SOURCES:
            archive.add(ROOT / source, f"{STEM}/{source}",
                        filter=lambda entry: None if "__pycache__" in entry.name else entry)
        description = metadata().encode()
        entry = tarfile.TarInfo(f"{STEM}/PKG-INFO")
        entry.size = len(description)
        archive.addfile(entry, io.BytesIO(description))
    return name

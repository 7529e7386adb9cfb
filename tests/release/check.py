#!/usr/bin/python3
"""Checks that programs for each released commit work with a build of today's Skua.

The build is installed, and its headers, libraries and paths are compared with those of each commit
in releases.txt. A released library is never built: it exported the functions that its headers
declare. This needs the system's Python, which is the one that has Clang's bindings.
"""

import argparse
import ctypes
import os
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import interface
import release
from release import HERE, Failure, run


@dataclass
class Library:
    # These two are paths below the prefix of an installation.
    file: str
    include_folder: str
    # What a program includes to get everything.
    headers: list[str]
    # Where a released commit has each file or folder of the include folder.
    sources: dict[str, str]
    # A pattern for the examples that must run on it. By default, those that need only webgpu.h.
    examples: str = r"\.(compute|triangle|window)$"


SKUA = Library("lib/libskua.so.0", "include", ["skua/skua.hpp"], {".": "include"}, ".*")
LIBRARIES = [
    SKUA,
    Library("lib/skua/wgpu-native/libwgpu_native.so", "lib/skua/wgpu-native/include",
            ["webgpu/wgpu.h"],
            {"webgpu": "compat/wgpu-native/include", "webgpu/webgpu.h": "include/webgpu/webgpu.h"}),
    Library("lib/skua/dawn/libwebgpu_dawn.so", "lib/skua/dawn/include", ["webgpu/webgpu_cpp.h"],
            {".": "compat/dawn/include", "dawn/webgpu_standard.h": "include/webgpu/webgpu.h",
             "webgpu/webgpu_cpp_base.h": "include/webgpu/webgpu_cpp_base.h"}),
]
OTHER_INSTALLED_FILES = ["bin/skua", "lib/libskua.so", "lib/libskua.a", "lib/pkgconfig/skua.pc",
                         "lib/cmake/skua/skua-config.cmake", "lib/skua/dawn/DawnConfig.cmake",
                         "lib/cmake/skua/skua-config-version.cmake", "share/doc/skua/LICENSE-MIT",
                         "share/doc/skua/LICENSE-APACHE"]


def lay_out_headers(tree, prefix):
    """Puts a released commit's headers where that commit installed them."""
    for library in LIBRARIES:
        for path, source in library.sources.items():
            copy = shutil.copytree if (tree / source).is_dir() else shutil.copy
            copy(tree / source, prefix / library.include_folder / path)


def missing_files(old_prefix, prefix):
    headers = [path.relative_to(old_prefix) for path in old_prefix.rglob("*") if path.is_file()]
    paths = [*headers, *(library.file for library in LIBRARIES), *OTHER_INSTALLED_FILES]
    return [f"{path} is not installed" for path in paths if not (prefix / path).is_file()]


class StringView(ctypes.Structure):
    _fields_ = [("data", ctypes.c_char_p), ("length", ctypes.c_size_t)]


def missing_functions(file, names):
    library = ctypes.CDLL(file)
    if absent := [name for name in names if not hasattr(library, name)]:
        return [f"{name} is not exported" for name in absent]
    find = library.wgpuGetProcAddress
    find.argtypes, find.restype = [StringView], ctypes.c_void_p
    return [f"wgpuGetProcAddress does not give the exported {name}" for name in names
            if find(StringView(name.encode(), len(name))) !=
            ctypes.cast(library[name], ctypes.c_void_p).value]


def interface_faults(old_prefix, prefix):
    with ProcessPoolExecutor() as pool:
        jobs = [[pool.submit(interface.describe, each / library.include_folder, library.headers)
                 for each in (old_prefix, prefix)] for library in LIBRARIES]
    faults, functions_of_skua = [], []
    for library, (old, new) in zip(LIBRARIES, jobs):
        functions = interface.c_functions(old.result() | new.result())
        if library is SKUA:
            functions_of_skua = functions  # The drop-in libraries export these too.
        functions = sorted({*functions, *functions_of_skua})
        name = Path(library.file).name
        print(f"  {name}: {len(old.result())} facts of the headers, {len(functions)} functions")
        found = interface.changes(old.result(), new.result())
        found += missing_functions(prefix / library.file, functions)
        faults += [f"{name}: {fault}" for fault in found]
    return faults


def build_examples(tree, headers_prefix, prefix, folder):
    run("cmake", "-S", HERE / "examples", "-B", folder, "-G", "Ninja",
        f"-DEXAMPLES={tree}/examples", f"-DHEADERS={headers_prefix / SKUA.include_folder}",
        f"-DLIBRARY={prefix / SKUA.file}")
    run("cmake", "--build", folder)


def run_examples(build, file, selection):
    """Runs them on any of the libraries, which the loader finds under libskua's name."""
    links = build / file.name.partition(".")[0]
    links.mkdir()
    (links / Path(SKUA.file).name).symlink_to(file)
    path = os.pathsep.join(filter(None, [str(links), os.environ.get("LD_LIBRARY_PATH")]))
    output = run("ctest", "--test-dir", build, "--output-on-failure", "--no-tests=error",
                 "--parallel", str(os.cpu_count()), "-R", selection,
                 env=os.environ | {"LD_LIBRARY_PATH": path})
    print(f"  {file.name}: {output.count(' Passed ')} examples ran, built with the old headers")


def check_examples(tree, old_prefix, prefix, folder):
    build_examples(tree, old_prefix, prefix, folder / "old_headers")
    for library in LIBRARIES:
        run_examples(folder / "old_headers", prefix / library.file, library.examples)
    build_examples(tree, prefix, prefix, folder / "new_headers")
    print("  The examples build with today's headers too")


def check(commit, prefix, folder):
    print(f"Checking the release {commit}", flush=True)
    pack = release.pack_of(commit)
    if not pack.exists():
        release.write_pack(release.ROOT, commit, pack)
        raise Failure(f"there was no {pack.name}. It is written now; commit {pack}")
    tree, old_prefix = release.unpack(pack, commit, folder), folder / "prefix"
    lay_out_headers(tree, old_prefix)
    if faults := missing_files(old_prefix, prefix) or interface_faults(old_prefix, prefix):
        raise Failure("\n  ".join([f"programs for {commit} would break:", *faults]))
    check_examples(tree, old_prefix, prefix, folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", help="a build folder with the drop-in libraries and the command")
    build = parser.parse_args().build
    with tempfile.TemporaryDirectory() as work:
        try:
            prefix = Path(work, "today")
            run("cmake", "--install", build, "--prefix", prefix)
            for commit in release.commits():
                check(commit, prefix, Path(work, commit))
        except (Failure, interface.HeaderError) as failure:
            print(f"error: {failure}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

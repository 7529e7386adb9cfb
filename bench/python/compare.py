#!/usr/bin/env python3
"""Compares ways of handing a tensor from PyTorch to a WGSL kernel and back, and prints a table.

Run it with a Python that has skua-webgpu and PyTorch. Each way gets a new process.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROUND_TRIP = Path(__file__).resolve().with_name("round_trip.py")
ON_SKUA = ["-m", "skua_webgpu"]
WAYS_ON_SKUA = {"cpu": "Skua, through the CPU",
                "all-streams": "Skua, shared with every stream",
                "one-stream": "Skua, shared with one stream"}


def measure(options: list[str], way: str, arguments: argparse.Namespace,
            **variables: str) -> dict[str, Any]:
    command = [sys.executable, "-W", "ignore:The given buffer is not writable", *options,
               str(ROUND_TRIP), way, str(arguments.mib << 20), str(arguments.trips)]
    result = subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE)
    if result.returncode != 0:
        sys.exit(f"error: this failed: {' '.join(command)}")
    figures: dict[str, Any] = json.loads(result.stdout)
    return figures


def measure_peer(prefix: Path, arguments: argparse.Namespace) -> dict[str, Any]:
    """Takes wgpu-native and the wgpu-py that goes with it from `prefix`, and nothing else."""
    library = prefix / "lib/libwgpu_native.so"
    package = next(prefix.glob("**/site-packages/wgpu"), None)
    if not package or not library.exists():
        sys.exit(f"error: {prefix} does not have both wgpu-native and wgpu-py")
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(package, Path(folder, "wgpu"))
        for header in prefix.glob("include/w*gpu.h"):  # It would seek them in this Python's prefix.
            shutil.copy(header, Path(folder, "wgpu/resources"))
        path = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
        return measure([], "cpu", arguments, PYTHONPATH=path, WGPU_LIB_PATH=str(library))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wgpu-native", type=Path, metavar="DIR", required=True,
                        help="where conda-forge's wgpu-native=27 and wgpu-py=0.31 are installed")
    parser.add_argument("--mib", type=int, default=64, choices=range(1, 129), metavar="1..128",
                        help="the size of the tensor (default: 64)")
    parser.add_argument("--trips", type=int, default=50, help="how many to time (default: 50)")
    arguments = parser.parse_args()

    peer = measure_peer(arguments.wgpu_native.resolve(), arguments)
    rows = {"wgpu-native, through the CPU": peer}
    rows |= {title: measure(ON_SKUA, way, arguments) for way, title in WAYS_ON_SKUA.items()}
    places = {(row["adapter"], row["backend"], row["tensor"]) for row in rows.values()}
    if len(places) > 1:
        sys.exit(f"error: the ways ran in different places: {places}")

    print(f"{arguments.mib} MiB on {peer['adapter']}, with PyTorch on {peer['tensor']}; "
          f"the median of {arguments.trips} round trips.\n")
    print("| Way | Round trip | Times as fast |\n|---|--:|--:|")
    for title, row in rows.items():
        seconds = row["seconds"]
        print(f"| {title} | {seconds * 1e3:.2f} ms | {peer['seconds'] / seconds:.1f} |")


if __name__ == "__main__":
    main()

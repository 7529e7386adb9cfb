#!/usr/bin/env python3
"""Runs the benchmarks on Skua, its peers and bare Vulkan, and prints one table.

Rounds take the contenders in turn, so that a slow moment of the machine does not fall on one alone.
The exit status is 1 if a workload fails on Skua or on bare Vulkan; a peer's failure is a result.
"""

import argparse
import json
import platform
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import results
from results import Column
from workloads import GUARD_ROWS, WORKLOADS, Row

ROOT = Path(__file__).resolve().parent.parent
SECONDS_PER_PROCESS = 300

HOW_TO_GET_DAWN = """Dawn was left out. Outside this checkout, run `npm install webgpu`, then add
  --dawn DIR/node_modules/webgpu"""
HOW_TO_GET_WGPU_NATIVE = """wgpu-native was left out. Install conda-forge's wgpu-native=27 and \
webgpu-headers in DIR, then add
  --wgpu-native DIR"""


@dataclass
class Contender:
    column: Column
    command: list[str]
    workloads: list[str]
    is_peer: bool = False


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD",
                        help="any of " + ", ".join(workload_names()) + " (default: all)")
    parser.add_argument("--dawn", type=Path, metavar="PATH",
                        help="the npm package webgpu, its dawn.node, or a shared library of Dawn")
    parser.add_argument("--wgpu-native", type=Path, metavar="DIR",
                        help="wgpu-native 27, holding include/ and lib/")
    parser.add_argument("--wgsl", type=Path, action="append", metavar="FILE",
                        help="a shader to time the compiler on (default: the demo's)")
    parser.add_argument("--rounds", type=int, default=3, help="default: 3")
    parser.add_argument("--quick", action="store_true",
                        help="check each workload's result once; the times mean nothing")
    parser.add_argument("--json", type=Path, metavar="FILE", help="default: bench.json in --build")
    parser.add_argument("--build", type=Path, default=ROOT / "build/release", metavar="DIR")
    args = parser.parse_args()
    if unknown := sorted(set(args.workloads) - set(workload_names())):
        parser.error(f"no workload is called {unknown[0]}; there are {', '.join(workload_names())}")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    args.json = args.json or args.build / "bench.json"
    if args.json.is_dir() or not args.json.parent.is_dir():
        parser.error(f"cannot write the results to {args.json}")
    args.workloads = args.workloads or workload_names()
    args.wgsl = [existing(path) for path in args.wgsl or [ROOT / "examples/demo/galaxies.wgsl"]]
    return args


def workload_names() -> list[str]:
    return [workload.name for workload in WORKLOADS] + ["guard"]


def existing(path: Path) -> Path:
    if not path.is_file():
        sys.exit(f"error: there is no file {path}")
    return path.resolve()


def dawn_library(path: Path) -> Path:
    architecture = "arm64" if platform.machine() == "aarch64" else "x64"
    return existing(path / f"dist/linux-{architecture}/dawn.node" if path.is_dir() else path)


def program(args: argparse.Namespace, name: str, library: Path | None = None) -> list[str]:
    command = [str(existing(args.build / "bench" / name))] + ["--quick"] * args.quick
    if library:
        command += ["--library", str(existing(library))]
        command += [word for path in args.wgsl for word in ("--wgsl", str(path))]
    return command


def implementations(args: argparse.Namespace) -> list[Contender]:
    chosen = [workload for workload in WORKLOADS if workload.name in args.workloads]
    names = [workload.name for workload in chosen]
    skua = program(args, "bench_webgpu", args.build / "src/libskua.so")
    found = [Contender(Column("Skua"), skua, names)]
    if args.dawn:
        command = program(args, "bench_webgpu", dawn_library(args.dawn))
        found.append(Contender(Column("Dawn"), command, names, is_peer=True))
    if args.wgpu_native:
        command = program(args, "bench_wgpu_native", args.wgpu_native / "lib/libwgpu_native.so")
        found.append(Contender(Column("wgpu-native"), command, names, is_peer=True))
    bare = [workload.name for workload in chosen if workload.on_vulkan]
    return found + [Contender(Column("Vulkan"), program(args, "bench_vulkan"), bare)]


def locks(args: argparse.Namespace) -> list[Contender]:
    if "guard" not in args.workloads:
        return []
    return [Contender(Column("Snatch guard"), program(args, "bench_guard"), ["guard"]),
            Contender(Column("Reader-writer lock"), program(args, "bench_guard"), ["shared-lock"])]


def rows(args: argparse.Namespace) -> list[Row]:
    shaders = [Row(f"shader-module:{path}",
                   f"Shader module, {path.name} ({path.stat().st_size / 1000:.0f} KB)", "ms")
               for path in args.wgsl]
    return [row for workload in WORKLOADS if workload.name in args.workloads
            for row in workload.rows or shaders]


def run_process(command: list[str]) -> tuple[str, str]:
    """Returns the output, and what to blame if that stops short."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                          errors="replace") as process:
        try:
            output, errors = process.communicate(timeout=SECONDS_PER_PROCESS)
        except subprocess.TimeoutExpired:
            process.kill()
            return process.communicate()[0], f"still running after {SECONDS_PER_PROCESS} s"
    return output, f"exit status {process.returncode}: {' '.join(errors.split())[:300]}"


def run_round(contender: Contender, first: bool) -> None:
    """A workload that fails ends its process, so the rest go on in a new one."""
    skipped = {workload.name for workload in WORKLOADS if workload.once and not first}
    skipped |= contender.column.failures.keys()
    remaining = [name for name in contender.workloads if name not in skipped]
    alone = {workload.name for workload in WORKLOADS if workload.alone}
    while remaining:
        batch = [name for name in remaining if name not in alone] or remaining[:1]
        output, ending = run_process(contender.command + batch)
        for fields in (line.split("\t", 2) for line in output.splitlines()):
            if len(fields) == 3:
                contender.column.record(*fields)
                if fields[0] == "passed":
                    remaining.remove(fields[1])
        for name in [name for name in batch if name in remaining][:1]:
            remaining.remove(name)
            contender.column.failures.setdefault(name, ending)


def publish(args: argparse.Namespace, tables: dict[str, tuple[list[Row], list[Column]]]) -> None:
    for table_rows, columns in tables.values():
        if table_rows and columns:
            print("", columns[0].adapter, results.table(table_rows, columns),
                  *results.notes(columns), sep="\n")
    print("\nMedians of the rounds, ± half their range, × the ratio to the first column.")
    document = {name: results.as_json(*parts) for name, parts in tables.items()}
    args.json.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
    print(f"Wrote {args.json}")
    if not args.dawn:
        print(HOW_TO_GET_DAWN)
    if not args.wgpu_native:
        print(HOW_TO_GET_WGPU_NATIVE)


def main() -> int:
    args = parse_arguments()
    apis, guards = implementations(args), locks(args)
    rounds = 1 if args.quick else args.rounds
    for index in range(rounds):
        print(f"Round {index + 1} of {rounds}", file=sys.stderr)
        for contender in apis + guards:
            run_round(contender, first=index == 0)
    publish(args, {"implementations": (rows(args), [contender.column for contender in apis]),
                   "guard": (GUARD_ROWS, [contender.column for contender in guards])})
    return int(any(c.column.failures for c in apis + guards if not c.is_peer))


if __name__ == "__main__":
    sys.exit(main())

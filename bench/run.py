#!/usr/bin/env python3
"""Runs the benchmarks on Skua, its peers and bare Vulkan, and prints Markdown tables.

Every case, or family of small cases, runs in a new process, and on all contenders before the next
begins, so that neither an earlier case nor a slow moment of the machine falls on one of them alone.
The exit status is 1 if a case fails on Skua or on bare Vulkan; a peer's failure is a result.
"""

import argparse
import json
import math
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import results
from calls import FAMILIES
from results import Column
from rows import Row, Workload, processes
from uncalled import uncalled
from workloads import GUARD_ROWS, comparisons, growths

ROOT = Path(__file__).resolve().parent.parent

HOW_TO_GET_DAWN = """Dawn was left out. Outside this checkout, run `npm install webgpu`, then add
  --dawn DIR/node_modules/webgpu"""
HOW_TO_GET_WGPU_NATIVE = """wgpu-native was left out. Install conda-forge's wgpu-native=27 and \
webgpu-headers in DIR, then add
  --wgpu-native DIR"""


@dataclass
class Contender:
    column: Column
    command: list[str]
    cases: list[str]
    is_peer: bool = False


@dataclass
class Table:
    name: str
    workloads: list[Workload]
    rows: list[Row]
    contenders: list[Contender]
    draw: Callable[[list[Row], list[Column]], str] = results.table
    rounds: int = 0  # How many have run.
    seconds: float = 0  # What the latest round took, without the workloads that run once.

    def columns(self) -> list[Column]:
        return [contender.column for contender in self.contenders]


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
    parser.add_argument("--seconds", type=float, default=math.inf, metavar="N",
                        help="after the first round, leave out those that would end later than N "
                             "seconds from the start")
    parser.add_argument("--case-seconds", type=float, default=300, metavar="N",
                        help="end a process after N seconds, as a failure (default: 300)")
    parser.add_argument("--quick", action="store_true",
                        help="check each workload's result once; the times mean nothing")
    parser.add_argument("--every-call", action="store_true",
                        help="with --quick, fail if no workload calls some function of webgpu.h")
    parser.add_argument("--json", type=Path, metavar="FILE", help="default: bench.json in --build")
    parser.add_argument("--build", type=Path, default=ROOT / "build/release", metavar="DIR")
    args = parser.parse_args()
    if unknown := sorted(set(args.workloads) - set(workload_names())):
        parser.error(f"no workload is called {unknown[0]}; there are {', '.join(workload_names())}")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    if args.every_call and not args.quick:
        parser.error("--every-call needs --quick")
    args.json = args.json or args.build / "bench.json"
    if args.json.is_dir() or not args.json.parent.is_dir():
        parser.error(f"cannot write the results to {args.json}")
    args.workloads = args.workloads or workload_names()
    args.wgsl = [existing(path) for path in args.wgsl or [ROOT / "examples/demo/galaxies.wgsl"]]
    return args


def workload_names() -> list[str]:
    return [*(workload.name for workload in comparisons([])),
            "calls", *(workload.name for workload in FAMILIES), "guard", "growth",
            *(workload.name for workload in growths(quick=False))]


def existing(path: Path) -> Path:
    if not path.is_file():
        sys.exit(f"error: there is no file {path}")
    return path.resolve()


def dawn_library(path: Path) -> Path:
    architecture = "arm64" if platform.machine() == "aarch64" else "x64"
    return existing(path / f"dist/linux-{architecture}/dawn.node" if path.is_dir() else path)


def program(args: argparse.Namespace, name: str, library: Path | None = None) -> list[str]:
    command = [str(existing(args.build / "bench" / name))] + ["--quick"] * args.quick
    return command + (["--library", str(existing(library))] if library else [])


def implementations(args: argparse.Namespace, workloads: list[Workload]) -> list[Contender]:
    cases = [case for workload in workloads for case in workload.cases()]
    of_peers = [case for workload in workloads if workload.on_peers for case in workload.cases()]
    skua = program(args, "bench_webgpu", args.build / "src/libskua.so")
    found = [Contender(Column("Skua"), skua, cases)]
    if args.dawn:
        command = program(args, "bench_webgpu", dawn_library(args.dawn))
        found.append(Contender(Column("Dawn"), command, of_peers, is_peer=True))
    if args.wgpu_native:
        command = program(args, "bench_wgpu_native", args.wgpu_native / "lib/libwgpu_native.so")
        found.append(Contender(Column("wgpu-native"), command, of_peers, is_peer=True))
    if bare := [case for workload in workloads if workload.on_vulkan for case in workload.cases()]:
        found.append(Contender(Column("Vulkan"), program(args, "bench_vulkan"), bare))
    return found


def chosen_tables(args: argparse.Namespace) -> list[Table]:
    def of_implementations(name: str, offered: list[Workload],
                           draw: Callable[[list[Row], list[Column]], str]) -> Table:
        chosen = [each for each in offered if {name, each.name} & set(args.workloads)]
        rows = [row for workload in chosen for row in workload.rows]
        return Table(name, chosen, rows, implementations(args, chosen) if chosen else [], draw)

    guard = Table("guard", [], GUARD_ROWS, [])
    if "guard" in args.workloads:
        for case, title in [("guard", "Snatch guard"), ("shared-lock", "Reader-writer lock")]:
            guard.workloads.append(Workload(case, GUARD_ROWS))
            guard.contenders.append(Contender(Column(title), program(args, "bench_guard"), [case]))
    return [of_implementations("implementations", comparisons(args.wgsl), results.table),
            of_implementations("calls", FAMILIES, results.table), guard,
            of_implementations("growth", growths(args.quick), results.growth_table)]


def run_process(command: list[str], seconds: float) -> tuple[str, str]:
    """Returns the output, and what to blame if that stops short."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                          errors="replace") as process:
        try:
            output, errors = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            process.kill()
            return process.communicate()[0], f"still running after {seconds:g} s"
    return output, f"exit status {process.returncode}: {' '.join(errors.split())[:300]}"


def run_cases(contender: Contender, cases: list[str], seconds: float) -> None:
    """A case that fails is not tried again, and those after it get a new process."""
    column = contender.column
    cases = [case for case in cases if case in contender.cases and case not in column.failures]
    while cases:
        output, ending = run_process(contender.command + cases, seconds)
        events = [fields for line in output.splitlines() if len(fields := line.split("\t", 2)) == 3]
        for fields in events:
            column.record(*fields)
        cases = [case for case in cases if ["passed", case, ""] not in events]
        if cases:
            column.failures.setdefault(cases.pop(0), ending)


def run_round(table: Table, case_seconds: float) -> None:
    """Each round gives the first turn to another contender."""
    first = table.rounds % len(table.contenders)
    turns = table.contenders[first:] + table.contenders[:first]
    once = [case for workload in table.workloads if workload.once for case in workload.cases()]
    table.seconds = 0
    for cases in processes([each for each in table.workloads if not (each.once and table.rounds)]):
        start = time.monotonic()
        for contender in turns:
            run_cases(contender, cases, case_seconds)
        seconds = time.monotonic() - start
        table.seconds += 0 if cases[0] in once else seconds
        others = f" and {len(cases) - 1} more" if len(cases) > 1 else ""
        print(f"Round {table.rounds + 1}: {cases[0]}{others}, {seconds:.1f} s", file=sys.stderr)
    table.rounds += 1


def run_rounds(args: argparse.Namespace, tables: list[Table]) -> None:
    """Every table gets one round, and then the tables get the rest in order while time lasts."""
    deadline = time.monotonic() + args.seconds
    # The first process to start a device pays for loading the driver, so it is not a measured one.
    run_process(program(args, "bench_vulkan") + ["start-up"], args.case_seconds)
    for table in tables:
        run_round(table, args.case_seconds)
    rounds = 1 if args.quick else args.rounds
    for table in tables:
        while table.rounds < rounds and time.monotonic() + table.seconds < deadline:
            run_round(table, args.case_seconds)


def publish(table: Table) -> None:
    columns = table.columns()
    rounds = "One round" if table.rounds == 1 else f"Medians of {table.rounds} rounds"
    print(rounds + (f" on {columns[0].adapter}:" if columns[0].adapter else ":"), end="\n\n")
    print(table.draw(table.rows, columns), end="\n\n")
    if notes := results.notes(columns):
        print(*(f"- {note}" for note in notes), sep="\n", end="\n\n")


def publish_verdicts(tables: list[Table]) -> None:
    """Lists where Skua is behind a peer, and where bare Vulkan is not the floor."""
    behind, below = [], []
    for table in tables:
        skua = table.contenders[0].column
        for other in table.contenders[1:]:
            if other.is_peer:
                behind += results.leads(table.rows, other.column, skua)
            elif other.column.name == "Vulkan":
                below += results.leads(table.rows, skua, other.column)
    for claim, lines in [("is behind a peer", behind), ("beats bare Vulkan", below)]:
        if lines:
            print(f"\nSkua {claim} by more than the spread:\n", *(f"- {line}" for line in lines),
                  sep="\n", flush=True)


def main() -> int:
    args = parse_arguments()
    tables = chosen_tables(args)
    chosen = [table for table in tables if table.workloads]
    run_rounds(args, chosen)
    for table in chosen:
        publish(table)
    print("± is half the range of the rounds, and a figure in brackets is the ratio to the first "
          "column.", flush=True)
    if not args.quick:
        publish_verdicts(chosen)
    document = {table.name: results.as_json(table.rows, table.columns()) for table in tables}
    args.json.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
    print(f"Wrote {args.json}", file=sys.stderr)
    if not args.dawn:
        print(HOW_TO_GET_DAWN, file=sys.stderr)
    if not args.wgpu_native:
        print(HOW_TO_GET_WGPU_NATIVE, file=sys.stderr)
    called = {name for table in chosen for name in table.contenders[0].column.called}
    missing = uncalled(called) if args.every_call else []
    for name in missing:
        print(f"error: no workload calls {name}", file=sys.stderr)
    return int(bool(missing) or any(contender.column.failures and not contender.is_peer
                                    for table in chosen for contender in table.contenders))


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Replays captures on Skua and on Dawn in turn, and prints a Markdown table of the library's time.

Each replay is a new process. A time is the median of the rounds. `first` lasts until the end of the
first frame or read-back, and `each` is the median of those after it. The exit status is 1 if a
replay gives no time or has an error, or if a read-back differs on Skua.
"""

import argparse
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from run import dawn_library, existing

TIMES = {"whole": r"Time in the library: (\S+) ms", "first": r"the first (\S+) ms",
         "each": r"then median (\S+) ms"}


@dataclass
class Replay:
    times: dict[str, float]
    read_backs: str
    is_sound: bool


def replay(skua: Path, file: Path, options: list[str], log: Path | None) -> Replay:
    result = subprocess.run([str(skua), "replay", str(file), "--time", "--trust", *options],
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                            check=False)
    if log:
        log.write_text(result.stdout)
    times = {name: float(found[1]) for name, pattern in TIMES.items()
             if (found := re.search(pattern, result.stdout))}
    read_backs = re.search(r"^Read-backs: (.*)", result.stdout, re.MULTILINE)
    ran = bool(times) and "Errors that the program did not get" not in result.stdout
    if not ran:
        print(f"{file} {' '.join(options)}:\n{result.stdout}", file=sys.stderr)
    return Replay(times if ran else {}, read_backs[1] if read_backs and ran else "failed",
                  ran and (result.returncode == 0 or "--library" in options))


def print_rows(file: Path, runs: dict[str, list[Replay]]) -> None:
    for name in TIMES:
        times = [[run.times[name] for run in each if name in run.times] for each in runs.values()]
        medians = [statistics.median(each) if each else None for each in times]
        if any(medians):
            cells = [f"{median:.3f} ms" if median else "" for median in medians]
            ours, theirs = medians[0], medians[-1]
            cells += [f"{theirs / ours:.2f}" if ours and theirs else ""] * (len(runs) > 1)
            print(f"| {file.stem} | {name} | {' | '.join(cells)} |")
    outcomes = [" or ".join(sorted({run.read_backs for run in each})) for each in runs.values()]
    outcomes += [""] * (len(runs) > 1)
    print(f"| {file.stem} | read-backs | {' | '.join(outcomes)} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a capture")
    parser.add_argument("--skua", type=Path, required=True, help="an optimised skua command")
    parser.add_argument("--dawn", type=Path,
                        help="the npm package webgpu, its dawn.node, or a shared library of Dawn")
    parser.add_argument("--rounds", type=int, default=3, help="the runs of each (default: 3)")
    parser.add_argument("--tolerance", default="0", help="as in skua replay, for Dawn alone")
    parser.add_argument("--logs", type=Path, metavar="DIR",
                        help="keep the last output of each there, with its time by call")
    args = parser.parse_args()
    contenders: dict[str, list[str]] = {"Skua": []}
    if args.dawn:
        contenders["Dawn"] = ["--library", str(dawn_library(args.dawn)),
                              "--tolerance", args.tolerance]
    if args.logs:
        args.logs.mkdir(parents=True, exist_ok=True)

    columns = [*contenders, *["Dawn / Skua"] * bool(args.dawn)]
    print(f"| Capture | | {' | '.join(columns)} |\n|---|---|{'--:|' * len(columns)}")
    is_sound = True
    for file in map(existing, args.files):
        runs: dict[str, list[Replay]] = {name: [] for name in contenders}
        for _ in range(args.rounds):
            for name, options in contenders.items():
                log = args.logs and args.logs / f"{file.stem}.{name}.txt"
                runs[name].append(replay(existing(args.skua), file, options, log))
                is_sound &= runs[name][-1].is_sound
        print_rows(file, runs)
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Draws the main rows of the benchmarks' JSON as an SVG chart, for light and dark pages."""

import argparse
import json
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from results import number

# The rows that are drawn, with titles that make sense away from their neighbours in the table.
TITLES = {
    "frame": "Whole frame, until done",
    "inference": "Inference step, until done",
    "draws-distinct": "Draw with its own resources",
    "draws-bundle": "Draw from a bundle",
    "draws-8-threads": "Draw, recorded on 8 threads",
    "dispatches": "Dispatch",
    "bind-group": "Create and release a bind group",
    "buffer": "Create and destroy a 4 KiB buffer",
    "small-write": "writeBuffer of 256 bytes",
    "large-write": "writeBuffer of 64 MiB, until done",
    "small-submit": "Encode and submit one dispatch",
    "round-trip": "Dispatch, copy, map and read",
    "frame-host-memory": "Peak host memory of the frame",
    "frame-device-memory": "Peak device memory of the frame",
}

MARGIN = 24
HEADER = 72
COLUMNS = 2
PANEL_WIDTH = 416
NAME_WIDTH = 88
LONGEST_BAR = 200
LINE = 18
PANEL_PADDING = 40  # A panel's title, and the gap below its bars.

# The chart has its own background, so it stays legible on a page of the other scheme.
STYLE = """
text { font: 12px system-ui, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.heading { font-size: 17px; font-weight: 600 }
.title { font-size: 13px; font-weight: 600 }
.quiet { fill: #59636e; font-weight: 400 }
.page { fill: #ffffff }
.first { fill: #0969da }
.peer { fill: #8c959f }
.floor { fill: none; stroke: #8c959f }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .quiet { fill: #9ea7b1 }
  .page { fill: #0d1117 }
  .first { fill: #4493f8 }
  .peer { fill: #6e7681 }
}
"""


@dataclass
class Bar:
    contender: str
    value: float | None = None  # None where the contender has no result.
    ratio: float | None = None


@dataclass
class Panel:
    title: str
    unit: str
    bars: list[Bar]


def panels(table: dict[str, Any]) -> list[Panel]:
    """A contender that ran but has no result keeps its line, unless it is bare Vulkan."""
    names = [contender["name"] for contender in table["contenders"]]
    rows = {row["name"]: row for row in table["rows"] if row["results"]}

    def bars(results: dict[str, Any]) -> list[Bar]:
        return [Bar(name, results[name]["median"], results[name]["ratio"]) if name in results
                else Bar(name) for name in names if name in results or name != "Vulkan"]

    return [Panel(title, rows[name]["unit"], bars(rows[name]["results"]))
            for name, title in TITLES.items() if name in rows]


def draw_bar(bar: Bar, line: int, largest: float) -> str:
    y = (line + 1) * LINE + 2
    name = f'<text y="{y}">{escape(bar.contender)}</text>'
    if bar.value is None:
        return f'{name}<text class="quiet" x="{NAME_WIDTH}" y="{y}">no result</text>'
    length = max(1.0, LONGEST_BAR * bar.value / largest)
    kind = "first" if line == 0 else "floor" if bar.contender == "Vulkan" else "peer"
    ratio = "" if line == 0 or bar.ratio is None else (
        f'<tspan class="quiet" dx="8">{number(bar.ratio)}×</tspan>')
    return (f'{name}<rect class="{kind}" x="{NAME_WIDTH}" y="{y - 10}" width="{length:.1f}" '
            f'height="12" rx="2"/><text x="{NAME_WIDTH + length + 6:.1f}" y="{y}">'
            f'{number(bar.value)}{ratio}</text>')


def draw_panel(panel: Panel, x: int, y: int) -> str:
    largest = max(bar.value or 0 for bar in panel.bars) or 1
    return "\n".join([
        f'<g transform="translate({x} {y})">',
        f'<text class="title">{escape(panel.title)}'
        f'<tspan class="quiet" dx="8">{escape(panel.unit)}</tspan></text>',
        *(draw_bar(bar, line, largest) for line, bar in enumerate(panel.bars)),
        "</g>"])


def draw(table: dict[str, Any]) -> str:
    found = panels(table)
    if not found:
        raise ValueError("it has none of the rows that the chart shows")
    adapters = {contender["adapter"] for contender in table["contenders"]} - {""}
    if len(adapters) > 1:
        raise ValueError(f"the contenders ran on different adapters: {', '.join(sorted(adapters))}")
    first = escape(table["contenders"][0]["name"])
    heading = f"{first} and its peers" + "".join(f" on {escape(name)}" for name in adapters)

    drawn = []
    y = HEADER + MARGIN
    for start in range(0, len(found), COLUMNS):
        row = found[start:start + COLUMNS]
        drawn += [draw_panel(panel, MARGIN + i * PANEL_WIDTH, y) for i, panel in enumerate(row)]
        y += max(len(panel.bars) for panel in row) * LINE + PANEL_PADDING
    width, height = MARGIN + COLUMNS * PANEL_WIDTH, y - PANEL_PADDING + MARGIN
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img">',
        f"<title>{heading}</title>",
        f"<style>{STYLE}</style>",
        f'<rect class="page" width="{width}" height="{height}" rx="6"/>',
        f'<text class="heading" x="{MARGIN}" y="36">{heading}</text>',
        f'<text class="quiet" x="{MARGIN}" y="56">Shorter is better. Each panel has its own scale; '
        f"× is the ratio to {first}. Bare Vulkan validates nothing.</text>",
        *drawn, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, help="the results that ./dev bench wrote")
    parser.add_argument("svg", type=Path, help="the chart to write")
    args = parser.parse_args()
    try:
        chart = draw(json.loads(args.json.read_text(encoding="utf-8"))["implementations"])
        args.svg.write_text(chart, encoding="utf-8")
    except (KeyError, TypeError):
        sys.exit(f"error: {args.json} does not hold the results of ./dev bench")
    except (OSError, ValueError) as error:
        sys.exit(f"error: cannot chart {args.json}: {error}")


if __name__ == "__main__":
    main()

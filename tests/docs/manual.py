"""The project's Markdown pages, taken apart into prose, sections and fenced blocks."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Block:
    line: int
    section: str
    language: str
    text: str


class Page:
    def __init__(self, path):
        self.path = path
        self.name = str(path.relative_to(ROOT).with_suffix("")).removeprefix("docs/")
        self.prose, self.sections, self.blocks = "", [], []
        lines = enumerate(path.read_text().splitlines(keepends=True), 1)
        for number, line in lines:
            if fence := re.match(r" *(```+|~~~+) *(\S*)", line):
                self.blocks.append(Block(number, self.sections[-1], fence[2] or "text",
                                         self.read_block(lines, fence[1])))
                continue
            if heading := re.match(r"#+ (.*)", line):
                self.sections.append(re.sub(r"[^\w -]", "", heading[1].lower()).replace(" ", "-"))
            self.prose += line

    def read_block(self, lines, fence):
        text = ""
        for _, line in lines:
            if line.strip() == fence:
                return textwrap.dedent(text)
            text += line
        raise ValueError(f"{self.path} has a block that does not end")


def pages():
    paths = [*ROOT.glob("*.md"), *ROOT.glob("api/*.md"), *ROOT.glob("docs/**/*.md")]
    return [Page(path) for path in sorted(paths)]

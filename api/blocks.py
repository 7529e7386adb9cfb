"""Splits an *.api file into blocks, and its blocks into items. README.md gives the syntax."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path


class TableError(Exception):
    """The table is malformed."""


@dataclass
class Item:
    text: str
    contract: str


@dataclass
class Block:
    """An unindented heading and the indented items under it."""

    place: str
    heading: list[str]
    contract: str
    items: list[Item] = field(default_factory=list)

    def texts(self) -> list[str]:
        return [item.text for item in self.items]


def read_blocks(path: Path) -> list[Block]:
    blocks: list[Block] = []
    contract: list[str] = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if line.lstrip().startswith(">"):
            contract += line.lstrip()[1:].split()
            continue
        text = line.partition("#")[0].strip()
        if not text:
            continue
        if not line.startswith(" "):
            blocks.append(Block(f"{path.name}:{number}", text.split(), " ".join(contract)))
        elif not blocks:
            raise TableError(f"{path.name}:{number}: an item before any heading")
        elif line.startswith("    ") and not blocks[-1].items and not contract:
            blocks[-1].heading += text.split()
        elif line.startswith("    ") and not contract:
            blocks[-1].items[-1].text += " " + text
        else:
            blocks[-1].items.append(Item(text, " ".join(contract)))
        contract = []
    if contract:
        raise TableError(f"{path.name}: nothing follows the last contract")
    return blocks


@contextmanager
def at(place: str) -> Iterator[None]:
    """Puts `place` before the message of a TableError."""
    try:
        yield
    except TableError as error:
        raise TableError(f"{place}: {error}") from None


def match(pattern: str, text: str, what: str) -> tuple[str, ...]:
    """The groups of `pattern`, which must cover `text`; an absent group is empty."""
    found = re.fullmatch(pattern, text)
    if not found:
        raise TableError(f"'{text}' is not {what}")
    return found.groups("")

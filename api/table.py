"""Reads the *.api files. README.md gives their syntax."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from model import Api, Field, Function, Passing, Struct, Type, Values


class TableError(Exception):
    """The table is malformed."""


@dataclass
class Block:
    """An unindented heading and the indented items under it."""

    place: str
    heading: list[str]
    items: list[str]


def read_blocks(path: Path) -> Iterator[Block]:
    block = None
    for number, line in enumerate(path.read_text().splitlines(), 1):
        text = line.partition("#")[0].strip()
        if not text:
            continue
        if not line.startswith(" "):
            if block:
                yield block
            block = Block(f"{path.name}:{number}", text.split(), [])
        elif block is None:
            raise TableError(f"{path.name}:{number}: an item before any heading")
        elif line.startswith("    ") and block.items:
            block.items[-1] += " " + text
        else:
            block.items.append(text)
    if block:
        yield block


def match(pattern: str, text: str, what: str) -> tuple[str, ...]:
    """The groups of `pattern`, which must cover `text`; an absent group is empty."""
    found = re.fullmatch(pattern, text)
    if not found:
        raise TableError(f"'{text}' is not {what}")
    return found.groups("")


def _type(text: str) -> Type:
    name, pointer, count, optional = match(r"(\w+)(?:([*&])|\[(\w+)\])?(\?)?", text, "a type")
    passing = {"": Passing.VALUE, "*": Passing.POINTER, "&": Passing.MUTABLE}[pointer]
    return Type(name, Passing.ARRAY if count else passing, bool(optional), count)


def _field(text: str) -> Field:
    name, type_, default = match(r"(\w+): (\S+)(?: = (\w+))?", text, "'name: type'")
    return Field(name, _type(type_), default)


def _function(text: str) -> Function:
    pattern = r"(\w+)\((.*)\)(?: -> (\S+)| async (\w+)| (immediate))?"
    name, parameters, result, callback, immediate = match(pattern, text, "a signature")
    fields = [_field(each) for each in parameters.split(", ") if each]
    return Function(name, fields, _type(result) if result else None, callback, bool(immediate))


def _values(name: str, items: list[str]) -> Values:
    entries = {}
    value = -1
    for word in " ".join(items).split():
        entry, number = match(r"(\w+)(?:=(0x[0-9a-f]+|\d+))?", word, "'Name' or 'Name=number'")
        value = int(number, 0) if number else value + 1
        entries[entry] = value
    return Values(name, entries)


def _struct(name: str, traits: list[str], items: list[str]) -> Struct:
    struct = Struct(name, [_field(item) for item in items])
    for trait in traits:
        extensible, owning, bases = match(r"(extensible)|(owning)|extends=(.+)", trait, "a trait")
        struct.extensible |= bool(extensible)
        struct.owning |= bool(owning)
        struct.extends += bases.split(",") if bases else []
    return struct


def _add(api: Api, block: Block) -> None:
    match block.heading:
        case ["constants"]:
            for item in block.items:
                name, value = match(r"(\w+) = (\w+)", item, "'NAME = value'")
                api.constants[name] = value
        case ["enum", name]:
            known = api.enums.setdefault(name, Values(name, {}))
            known.entries |= _values(name, block.items).entries
        case ["flags", name]:
            api.flags[name] = _values(name, block.items)
        case ["struct", name, *traits]:
            api.structs[name] = _struct(name, traits, block.items)
        case ["callbacks"]:
            api.callbacks |= {each.name: each for each in map(_function, block.items)}
        case ["functions"]:
            api.functions += map(_function, block.items)
        case ["object", name]:
            api.objects.setdefault(name, []).extend(map(_function, block.items))
        case _:
            raise TableError(f"unknown heading '{' '.join(block.heading)}'")


def load(folder: Path, *additions: str) -> Api:
    """The standard table. An enum or object in one of `additions` adds to that of its name."""
    api = Api()
    for name in ("values.api", "structs.api", "calls.api", *additions):
        for block in read_blocks(folder / name):
            try:
                _add(api, block)
            except TableError as error:
                raise TableError(f"{block.place}: {error}") from None
    return api

"""Reads the *.api files that describe the C API. README.md gives their syntax."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import feature_rows
import rules
from blocks import Block, Item, TableError, at, match, read_blocks
from model import (Absence, Alias, Api, Callback, Constant, Declaration, Field, Function,
                   MoreValues, Object, Passing, Pointer, Section, Struct, Type, Values)

_STANDARD = ("values.api", "features.api", "structs.api", "calls.api")
_NUMBER = r"0x[0-9a-f]+|\d+"


def _type(text: str) -> Type:
    pattern = r"(\w+)(?:<(\d+)>)?([*&])?(?:\[(\w+)\])?(\?)?"
    name, length, pointer, count, optional = match(pattern, text, "a type")
    passing = {"": Passing.VALUE, "*": Passing.POINTER, "&": Passing.MUTABLE}[pointer]
    if count:
        passing = Passing.MUTABLE_ARRAY if pointer == "&" else Passing.ARRAY
    return Type(name, passing, bool(optional), count, int(length or 0))


def _field(text: str, contract: str = "") -> Field:
    name, type_, default = match(r"(\w+): (\S+)(?: = (-?\w+))?", text, "'name: type'")
    return Field(name, _type(type_), default, contract)


def _parameters(text: str) -> list[Field]:
    return [_field(each) for each in text.split(", ") if each]


def _function(item: Item) -> Function:
    pattern = r"(\w+)\((.*)\)(?: -> (\S+)| async (\w+))?( custom)?"
    name, parameters, result, callback, custom = match(pattern, item.text, "a signature")
    return Function(name, _parameters(parameters), _type(result) if result else None, callback,
                    contract=item.contract, custom=bool(custom))


def _callback(item: Item) -> Callback:
    pattern = r"(\w+)\((.*)\)(?: -> (\S+))?(?: (immediate|bare))?"
    name, parameters, result, kind = match(pattern, item.text, "a callback")
    return Callback(name, _parameters(parameters), bool(kind), kind == "bare", item.contract,
                    _type(result) if result else None)


def _values(name: str, items: list[Item]) -> Values:
    values = Values(name)
    value = -1
    for item in items:
        for position, word in enumerate(item.text.split()):
            alias, _, meant = word.partition("=")
            if meant in values.entries:
                values.aliases[alias] = meant
                continue
            entry, number = match(rf"(\w+)(?:=({_NUMBER}))?", word, "'Name' or 'Name=number'")
            value = int(number, 0) if number else value + 1
            if entry in values.entries:
                raise TableError(f"{name} has {entry} twice")
            values.entries[entry] = value
            if item.contract and position == 0:
                values.contracts[entry] = item.contract
    return values


def _add_values(known: dict[str, Values], values: Values) -> Declaration:
    """Declares an enum or a set of flags, or adds to the one of the same name."""
    is_new = values.name not in known
    whole = known.setdefault(values.name, Values(values.name))
    for entry, number in values.entries.items():
        for other, taken in whole.entries.items():
            if entry == other or number == taken:
                raise TableError(f"{entry}={number:#x} clashes with {other}={taken:#x}")
        whole.entries[entry] = number
    whole.aliases |= values.aliases
    return values if is_new else MoreValues(values)


def _add_struct(api: Api, name: str, traits: list[str], block: Block) -> Iterator[Declaration]:
    if name in api.structs:
        raise TableError(f"there is already a struct {name}")
    fields = [_field(item.text, item.contract) for item in block.items]
    struct = api.structs[name] = Struct(name, fields, contract=block.contract)
    for trait in traits:
        pattern = rf"(extensible)|(owning)|extends=(.+)|sType=({_NUMBER})"
        extensible, owning, bases, s_type = match(pattern, trait, "a trait")
        struct.extensible |= bool(extensible)
        struct.owning |= bool(owning)
        struct.extends += bases.split(",") if bases else []
        if s_type:
            yield _add_values(api.enums, Values("SType", {name: int(s_type, 0)}))
    yield struct


def _add_feature(api: Api, entry: str, block: Block) -> Iterator[Declaration]:
    name, number = match(rf"(\w+)=({_NUMBER})", entry, "'Name=number'")
    values = Values("FeatureName", {name: int(number, 0)}, contracts={name: block.contract})
    yield _add_values(api.enums, values)
    api.features[name] = feature_rows.read(name, block)
    yield api.features[name]


def _add_methods(api: Api, owners: list[str], block: Block) -> Iterator[Declaration]:
    for owner in owners:
        if owner not in api.objects:
            api.objects[owner] = []
            yield Object(owner, block.contract)
    for function in map(_function, block.items):
        for owner in owners:
            contract = function.contract if owner == owners[0] else ""
            api.objects[owner].append(replace(function, owner=owner, contract=contract))
            yield api.objects[owner][-1]


def _add(api: Api, block: Block) -> Iterator[Declaration]:
    """Adds a block to the table, and yields what it declares."""
    match block.heading:
        case ["section", *words]:
            yield Section(" ".join(words), block.contract)
        case ["absent", *words]:
            yield Absence(" ".join(words))
        case ["constants"]:
            for item in block.items:
                name, value = match(r"(\w+) = (\w+)", item.text, "'NAME = value'")
                api.constants[name] = value
                yield Constant(name, value, item.contract)
        case ["enum" | "flags" as kind, name]:
            values = replace(_values(name, block.items), contract=block.contract)
            yield _add_values(api.enums if kind == "enum" else api.flags, values)
        case ["feature", entry]:
            yield from _add_feature(api, entry, block)
        case ["driver"] if not api.driver.needs:
            api.driver = feature_rows.read("", block)
        case ["struct", name, *traits]:
            yield from _add_struct(api, name, traits, block)
        case ["callbacks"]:
            for callback in map(_callback, block.items):
                api.callbacks[callback.name] = callback
                yield callback
        case ["pointers"]:
            for signature in map(_function, block.items):
                api.pointers[signature.name] = signature
                yield Pointer(signature)
        case ["aliases"]:
            for text in block.texts():
                name, struct = match(r"(\w+) = (\w+)", text, "'Name = Struct'")
                api.aliases[name] = struct
                yield Alias(name, struct)
        case ["functions"]:
            for function in map(_function, block.items):
                api.functions.append(function)
                yield function
        case ["object", *owners] if owners:
            yield from _add_methods(api, owners, block)
        case _:
            raise TableError(f"unknown heading '{' '.join(block.heading)}'")


def load(folder: Path, *extensions: str) -> Api:
    """The standard table, and with it those of the files `extensions`."""
    api = Api()
    declared: list[tuple[str, Declaration]] = []
    for name in [*_STANDARD, *extensions]:
        for block in read_blocks(folder / name):
            with at(block.place):
                found = list(_add(api, block))
            declared += [(block.place, each) for each in found]
            api.additions += found if name in extensions else []
    for place, declaration in declared:
        with at(place):
            rules.check_references(api, declaration)
            if place.startswith("skua"):
                rules.check_naming(api, declaration)
    return api

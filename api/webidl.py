"""Reads webidl.api, and derives the JavaScript interface from it and the C table."""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from blocks import Block, TableError, at, match, read_blocks
from model import Api, Field, Function, Passing, Struct, is_skua, upper_first

NUMBERS = ("u16", "u32", "u64", "i32", "int", "usize", "f32", "f64")


@dataclass(frozen=True)
class Member:
    """A dictionary member or a parameter. `nullable` applies to the items of a sequence."""

    name: str
    type: str
    sequence: bool = False
    nullable: bool = False
    default: str = ""


@dataclass
class Dictionary:
    own: dict[str, Member] = field(default_factory=dict)
    required: list[str] = field(default_factory=list)
    inherited: list[str] = field(default_factory=list)
    omit: list[str] = field(default_factory=list)
    inline: list[str] = field(default_factory=list)
    within: dict[str, str] = field(default_factory=dict)  # C member: the member that holds it
    chains: dict[str, str] = field(default_factory=dict)  # struct: the member that calls for it
    extensions: dict[str, str] = field(default_factory=dict)  # struct: the member that holds it
    shortest_list: int | None = None


@dataclass
class Enumeration:
    values: dict[str, int] = field(default_factory=dict)
    features: dict[str, list[str]] = field(default_factory=dict)  # A string needs one of these.


@dataclass
class Interface:
    attributes: dict[str, Function] = field(default_factory=dict)
    methods: list[Function] = field(default_factory=list)
    calls: list[Function] = field(default_factory=list)
    omit: list[Function] = field(default_factory=list)


@dataclass
class Idl:
    api: Api
    enums: dict[str, Enumeration] = field(default_factory=dict)
    numbers: list[str] = field(default_factory=list)
    namespaces: dict[str, str] = field(default_factory=dict)
    dictionaries: dict[str, Dictionary] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)
    interfaces: dict[str, Interface] = field(default_factory=dict)

    def dictionary(self, name: str) -> Dictionary:
        return self.dictionaries.get(name, Dictionary())

    def members(self, name: str) -> list[Member]:
        """A dictionary's members: those of its C struct in memory order, then the others."""
        rules = self.dictionary(name)
        fields: list[Field] = []
        for struct in [name, *rules.chains]:
            for each in self.api.structs[struct].fields if struct in self.api.structs else []:
                inline = each.name in rules.inline
                fields += self.api.structs[each.type.name].fields if inline else [each]
        dropped = [*rules.omit, *rules.within]
        derived = {each.name: member_of(each) for each in fields if each.name not in dropped}
        return list((derived | rules.own).values())

    def c_functions(self) -> list[tuple[str, Function]]:
        """Every C method that the binding calls, with the name of its object."""
        found = []
        for name, methods in self.api.objects.items():
            used = self.interfaces.get(name, Interface())
            labels = [method for method in methods if method.name == "setLabel"]
            functions = [*used.attributes.values(), *used.methods, *used.calls, *labels]
            found += [(name, each) for each in functions if name in self.objects()]
        return found

    def objects(self) -> list[str]:
        """An object of Skua's is among them only if webidl.api has an interface for it."""
        return [name for name in self.api.objects if name not in _NOT_IN_JAVASCRIPT
                and (not is_skua(name) or name in self.interfaces)]

    def output_of(self, function: Function) -> Struct | None:
        """The struct that the last parameter fills in, which JavaScript gets as the result."""
        last = function.parameters[-1].type if function.parameters else None
        # JavaScript lays out Limits for requestDevice, and reads them back from the same place.
        if last and last.passing is Passing.MUTABLE and last.name != "Limits":
            return self.api.structs.get(last.name)
        return None

    def inputs_of(self, function: Function) -> list[Field]:
        return function.parameters[:-1] if self.output_of(function) else function.parameters

    def optional_inputs_of(self, function: Function) -> list[Field]:
        if is_skua(function.name):  # As in C++, they are those at the end that have a default.
            inputs = reversed(self.inputs_of(function))
            return list(takewhile(lambda each: each.default or each.type.optional, inputs))
        return [each for each in function.parameters if each.name in self.defaults
                or each.type.optional and each.type.name in self.api.structs]

    def types_within(self, names: list[str]) -> set[str]:
        """These C types, and at any depth those of their members and of their chained structs."""
        found: set[str] = set()
        while names:
            name, *names = names
            if name not in found and name in self.api.structs:
                names += [each.type.name for each in self.api.structs[name].fields]
                names += [*self.dictionary(name).chains, *self.dictionary(name).extensions]
            found.add(name)
        return found

    def input_types(self) -> set[str]:
        """The C types that JavaScript passes to the addon."""
        functions = [function for _, function in self.c_functions()]
        return self.types_within([p.type.name for f in functions for p in self.inputs_of(f)])

    def output_types(self) -> set[str]:
        """The C types that the addon converts to JavaScript's."""
        functions = [function for _, function in self.c_functions()]
        names = [output.name for f in functions if (output := self.output_of(f))]
        names += [f.result.name for f in functions if f.result and is_skua(f.name)]
        return self.types_within(names)


_NOT_IN_JAVASCRIPT = ("Surface", "ExternalTexture")


def member_of(c_field: Field) -> Member:
    return Member(c_field.name, c_field.type.name, c_field.type.passing is Passing.ARRAY)


def _letters(name: str) -> str:
    return re.sub(r"[-_]", "", name).lower()


def kebab_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", name).lower()


def regular_enum(api: Api, name: str) -> Enumeration:
    entries = api.enums[name].entries.items()
    return Enumeration({kebab_case(entry): value for entry, value in entries
                        if entry not in ("Undefined", "BindingNotUsed")})


def _feature_names(api: Api) -> Enumeration:
    numbers = api.enums["FeatureName"].entries
    return Enumeration({string: numbers[name] for name, feature in api.features.items()
                        for string in feature.javascript or [kebab_case(name)]})


def _listed_enum(api: Api, name: str, items: list[str]) -> Enumeration:
    entries = api.enums[name].entries.items()
    numbers = {_letters(name): value for entry, value in entries
               for name in (entry, entry.removeprefix("Skua"))}
    enum = Enumeration()
    for item in items:
        features, _, strings = item.rpartition(": ")
        for string in strings.split():
            enum.values[string] = numbers[_letters(string)]
            if features:
                enum.features[string] = features.split()
    return enum


def _dictionary(items: list[str]) -> Dictionary:
    rules = Dictionary()
    for item in items:
        match item.split():
            case ["required" | "inherited" | "omit" | "inline" as rule, *names]:
                getattr(rules, rule).extend(names)
            case ["within", holder, *names]:
                rules.within |= dict.fromkeys(names, holder)
            case ["chain", struct]:
                rules.chains[struct] = ""
            case ["chain", struct, "if", member]:
                rules.chains[struct] = member
            case ["list", shortest]:
                rules.shortest_list = int(shortest)
            case _:
                pattern = r'(\w+): (\w+)(\?)?(\[\])?(?: = "(.+)")?'
                name, type_, nullable, sequence, default = match(pattern, item, "a rule")
                rules.own[name] = Member(name, type_, bool(sequence), bool(nullable), default)
    return rules


def _interface(api: Api, name: str, items: list[str]) -> Interface:
    methods = {method.name: method for method in api.objects[name]}
    interface = Interface()
    for item in items:
        match item.split():
            case ["attributes", *names]:
                interface.attributes |= {n: methods[f"get{upper_first(n)}"] for n in names}
            case ["methods" | "calls" | "omit" as kind, *names]:
                getattr(interface, kind).extend(methods[each] for each in names)
            case _:
                raise TableError(f"'{item}' is not a rule that an interface can have")
    return interface


def _add(idl: Idl, block: Block) -> None:
    words = " ".join(block.texts()).split()
    pairs = [word.partition("=")[::2] for word in words]
    match block.heading:
        case ["enums"]:
            idl.enums |= {name: regular_enum(idl.api, name) for name in words}
        case ["enum", name]:
            idl.enums[name] = _listed_enum(idl.api, name, block.texts())
        case ["numbers"]:
            idl.numbers += words
        case ["namespaces"]:
            idl.namespaces |= {name: flags or name for name, flags in pairs}
        case ["defaults"]:
            idl.defaults |= dict(pairs)
        case ["dictionary", name]:
            idl.dictionaries[name] = _dictionary(block.texts())
        case ["interface", name]:
            idl.interfaces[name] = _interface(idl.api, name, block.texts())
        case _:
            raise TableError(f"unknown heading '{' '.join(block.heading)}'")


def load(folder: Path, api: Api) -> Idl:
    idl = Idl(api, enums={"FeatureName": _feature_names(api)})
    for block in read_blocks(folder / "webidl.api"):
        with at(block.place):
            try:
                _add(idl, block)
            except KeyError as error:
                raise TableError(f"the C table has no {error}") from None
    return idl

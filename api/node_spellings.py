"""Writes the table by which the library's messages use JavaScript's names."""

from collections.abc import Iterator

from c_syntax import CPP_NOTICE, macro_case
from model import upper_first
from webidl import Idl

# The type of a value or nothing, its name in C, and its text in JavaScript.
Row = tuple[str, str, str]

# What C says with one of these, JavaScript says by leaving a member or an argument out.
_ABSENT_VALUES = ("Undefined", "BindingNotUsed")
_ABSENT_MACROS = ("WGPU_DEPTH_SLICE_UNDEFINED", "WGPU_STRING_VIEW_INIT", "WGPU_WHOLE_SIZE")


def _values(idl: Idl) -> Iterator[Row]:
    for name, enum in sorted(idl.enums.items()):
        strings = {number: string for string, number in reversed(enum.values.items())}
        for entry, number in idl.api.enums[name].entries.items():
            if entry in _ABSENT_VALUES:
                yield f"WGPU{name}", entry, "undefined"
            elif number in strings:
                yield f"WGPU{name}", entry, f"'{strings[number]}'"
    for entry in idl.api.enums["OptionalBool"].entries:
        yield "WGPUOptionalBool", entry, entry.lower()
    for name, flags in idl.namespaces.items():
        for bit, number in idl.api.flags[flags].entries.items():
            yield f"WGPU{flags}", bit, f"GPU{name}.{macro_case(bit)}" if number else "0"


def _other_names(idl: Idl) -> Iterator[Row]:
    for owner, function in idl.c_functions():
        interface = "GPU" if owner == "Instance" else f"GPU{owner}"
        member = "label" if function.name == "setLabel" else function.name
        yield "", f"wgpu{owner}{upper_first(function.name)}", f"{interface}.{member}"
    members = {struct: member for rules in idl.dictionaries.values()
               for struct, member in (rules.chains | rules.extensions).items() if member}
    yield from (("", f"WGPU{struct}", member) for struct, member in members.items())
    yield from (("", macro, "undefined") for macro in _ABSENT_MACROS)
    yield "", "entryCount", "entries.length"


def table(idl: Idl) -> Iterator[str]:
    yield CPP_NOTICE
    yield "// JavaScript's names for those of C, for core.cpp alone.\n"
    yield "constexpr Spelling kSpellings[] = {"
    for type_, name, text in [*_values(idl), *_other_names(idl)]:
        yield f'  {{"{type_}", "{name}", "{text}"}},'
    yield "  {},\n};"

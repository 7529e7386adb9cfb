"""Writes include/skua/skua.h.

The header uses nothing of webgpu.h but what the standard defines, so any copy of that will do. Its
initialisers are plain braces, which C accepts for a static variable too.
"""

import textwrap
from collections.abc import Iterator

from c_syntax import NOTICE, declarations, initial_value, macro_case, section, spell, type_name
from model import (USERDATA, Api, Callback, Constant, Declaration, Feature, Function, MoreValues,
                   Object, Section, Struct, Type, Values, flatten, free_members,
                   reference_counting)

_OPENING = f"""\
/* {NOTICE}
 *
 * Skua's additions to webgpu.h. Every function here is safe to call from any thread, and is also
 * available through wgpuGetProcAddress. The manual has the same contracts in docs/reference.md.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */
/* clang-format off */
#ifndef SKUA_SKUA_H_
#define SKUA_SKUA_H_

#include <webgpu/webgpu.h>

#ifdef __cplusplus
extern "C" {{
#endif"""

_CLOSING = """
#ifdef __cplusplus
} /* extern "C" */
#endif

#endif /* SKUA_SKUA_H_ */"""

_COLUMNS = 100


def _wrapped(text: str, first: str, rest: str, width: int = _COLUMNS) -> list[str]:
    return textwrap.wrap(text, width, initial_indent=first, subsequent_indent=rest,
                         break_long_words=False, break_on_hyphens=False)


def _comment(contract: str, indent: str = "") -> list[str]:
    # The end of the comment is joined to the last word, so that it never has a line to itself.
    lines = _wrapped(f"{contract}\0*/", f"{indent}/* ", f"{indent} * ") if contract else []
    return [line.replace("\0", " ") for line in lines]


def prototype(declaration: Function | Callback) -> tuple[str, list[str]]:
    """What C has before the parenthesis of a function or a callback's type, and each parameter."""
    if isinstance(declaration, Callback):
        head = f"typedef {spell(declaration.result or Type('void'))} (*WGPU{declaration.name}"
        return f"{head}Callback)", declarations(declaration.parameters + USERDATA)
    flat = flatten(declaration)
    head = f"{spell(flat.result or Type('void'))} wgpu{flat.name}"
    return head, declarations(flat.parameters) or ["void"]


def handle_typedef(name: str) -> str:
    return f"typedef struct WGPU{name}Impl* WGPU{name};"


def definition(constant: Constant) -> str:
    return f"#define WGPU_{constant.name} ({constant.value})"


def initialiser_name(struct: Struct) -> str:
    return f"WGPU_{macro_case(struct.name)}_INIT"


def _signature(head: str, texts: list[str]) -> Iterator[str]:
    """A declaration that is broken only between its parameters."""
    line = f"{head}("
    for position, text in enumerate(texts):
        text += ");" if position == len(texts) - 1 else ","
        if len(line) + 1 + len(text) > _COLUMNS:
            yield line
            line = f"    {text}"
        else:
            line += f" {text}" if position else text
    yield line


def _function(function: Function) -> Iterator[str]:
    head, parameters = prototype(function)
    yield from _comment(function.contract)
    yield from _signature(f"WGPU_EXPORT {head}", parameters)


def _entry_contract(api: Api, values: Values, entry: str) -> str:
    """The contract of an entry, which for a feature goes on with what that implies."""
    implied = api.features[entry].implies if values.name == "FeatureName" else []
    names = " and ".join(f"WGPUFeatureName_{name}" for name in implied)
    return values.contracts.get(entry, "") + f" The feature implies {names}." * bool(implied)


def _values(api: Api, values: Values, is_new: bool) -> Iterator[str]:
    c_name = type_name(values.name)
    yield from _comment(values.contract)
    if is_new and values.name in api.enums:
        yield f"typedef enum {c_name} {{"
        for entry, number in (values.entries | {"Force32": 0x7FFFFFFF}).items():
            yield from _comment(values.contracts.get(entry, ""), "  ")
            yield f"  {c_name}_{entry} = 0x{number:08X}" + "," * (entry != "Force32")
        yield f"}} {c_name};"
        return
    if is_new:
        yield f"typedef WGPUFlags {c_name};"
    for entry, number in values.entries.items():
        yield from _comment(_entry_contract(api, values, entry).strip())
        if values.name in api.flags:
            yield f"static const {c_name} {c_name}_{entry} = {number:#x};"
        else:
            yield f"#define {c_name}_{entry} (({c_name})0x{number:08X})"


def _struct(api: Api, struct: Struct) -> Iterator[str]:
    c_name = type_name(struct.name)
    values = [initial_value(api, field, is_plain=True) for field in struct.fields]
    bases = " or a ".join(map(type_name, struct.extends))
    yield from _comment((struct.contract + f" Chain this to a {bases}." * bool(bases)).strip())
    yield f"typedef struct {c_name} {{"
    if struct.extensible:
        yield "  WGPUChainedStruct* nextInChain;"
        values.insert(0, "NULL")
    if struct.extends:
        yield "  WGPUChainedStruct chain;"
        values.insert(0, f"{{NULL, WGPUSType_{struct.name}}}")
    for field in struct.fields:
        yield from _comment(field.contract, "  ")
        yield from (f"  {member};" for member in declarations([field]))
    yield f"}} {c_name};\n"
    lines = _wrapped(f"{{ {', '.join(values)} }}", "  ", "    ", _COLUMNS - 2)
    yield " \\\n".join([f"#define {initialiser_name(struct)}", *lines])
    if struct.owning:
        yield ""
        yield from _function(free_members(struct))


def _declaration(api: Api, declaration: Declaration) -> Iterator[str]:
    match declaration:
        case Section(title):
            yield section(title)
        case Constant(contract=contract):
            yield from _comment(contract)
            yield definition(declaration)
        case Values():
            yield from _values(api, declaration, is_new=True)
        case MoreValues(values):
            yield from _values(api, values, is_new=False)
        case Struct():
            yield from _struct(api, declaration)
        case Function():
            yield from _function(declaration)
        case Callback(bare=bare, contract=contract):
            yield from _comment(contract)
            yield from _signature(*prototype(declaration))
            yield from [] if bare else ["", *_struct(api, declaration.info())]
        case Object(name, contract):
            yield from _comment(contract)
            yield handle_typedef(name)
            for function in reference_counting(name):
                yield from _function(function)


def header(api: Api) -> Iterator[str]:
    yield _OPENING
    follows_function = False
    for declaration in api.additions:
        if isinstance(declaration, Feature):  # The header has only its entry of FeatureName.
            continue
        # A function with no contract of its own stands under that of the one before it.
        if not (follows_function and isinstance(declaration, Function)) or declaration.contract:
            yield ""
        yield from _declaration(api, declaration)
        follows_function = isinstance(declaration, Function)
    yield _CLOSING

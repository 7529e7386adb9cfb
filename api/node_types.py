"""Writes the TypeScript declarations of Skua's additions, which merge with @webgpu/types."""

import re
import textwrap
from collections.abc import Iterator

from c_syntax import NOTICE, macro_case
from model import Field, Function, Passing, Struct, is_skua, lower_first
from webidl import NUMBERS, Idl

# The dictionaries whose names in WebGPU's IDL are not those of their C structs.
_DICTIONARIES = {
    "ComputeState": ["ProgrammableStage"],
    "PassTimestampWrites": ["ComputePassTimestampWrites", "RenderPassTimestampWrites"],
}

_WITH_ADDITIONS = """\
  T extends string | number | boolean | null | undefined | { readonly __brand: string } ? T :
  T extends Iterable<infer Item> ? Iterable<GPUSkuaExtended<Item>> :
  { [Key in keyof T]: GPUSkuaExtended<T[Key]> };
"""


def _comment(contract: str, indent: str = "") -> list[str]:
    """The sentences of a contract that name nothing of C's."""
    sentences = [each for each in re.split(r"(?<=\.) ", contract) if "wgpu" not in each.lower()]
    lines = textwrap.wrap(" ".join(sentences), 94 - len(indent))
    return [f"{indent}/**", *(f"{indent} * {line}" for line in lines), f"{indent} */"] * bool(lines)


def _added_strings(idl: Idl, enum: str) -> list[str]:
    """The strings for the values that Skua adds to a standard enum."""
    if is_skua(enum) or enum == "WGSLLanguageFeatureName":  # TypeScript has no type for the second.
        return []
    added = [number for entry, number in idl.api.enums[enum].entries.items() if is_skua(entry)]
    return [string for string, number in idl.enums[enum].values.items() if number in added]


def _is_extended(idl: Idl, name: str) -> bool:
    """Whether a value of the type can hold a string that Skua adds to a standard enum."""
    return any(_added_strings(idl, each) for each in idl.types_within([name]) & set(idl.enums))


def _names(name: str) -> list[str]:
    return [f"GPU{each}" for each in _DICTIONARIES.get(name, [name])]


def _type(idl: Idl, name: str) -> str:
    if name in ("bool", "string"):
        return "boolean" if name == "bool" else name
    if name in NUMBERS or name in idl.api.flags or name in idl.api.enums and name not in idl.enums:
        return "number"
    spelt = _names(name)[0]
    return f"GPUSkuaExtended<{spelt}>" if not is_skua(name) and _is_extended(idl, name) else spelt


def _field(idl: Idl, each: Field, is_optional: bool, is_output: bool = False) -> str:
    type_ = _type(idl, each.type.name)
    if each.type.passing is Passing.ARRAY:
        type_ = f"{type_}[]" if is_output else f"Iterable<{type_}>"
    return f"{each.name}{'?' * is_optional}: {type_}"


def _dictionary(idl: Idl, struct: Struct) -> Iterator[str]:
    """A dictionary of Skua's, or the members that Skua adds to a standard one."""
    rules, is_output = idl.dictionary(struct.name), struct.name in idl.output_types()
    fields = [each for each in struct.fields if each.name not in rules.omit] * is_skua(struct.name)
    for name in _names(struct.name) if fields or rules.extensions else []:
        yield f"interface {name} {{"
        for each in fields:
            yield from _comment(each.contract, "  ")
            is_optional = not is_output and each.name not in rules.required
            yield f"  {_field(idl, each, is_optional, is_output)};"
        for extension in rules.extensions:
            yield f"  {lower_first(extension)}{'?' * (not is_output)}: GPU{extension};"
        yield "}\n"


def _limits(idl: Idl) -> Iterator[str]:
    for name in filter(is_skua, idl.dictionary("Limits").chains):
        yield "interface GPUSupportedLimits {"
        yield from (f"  readonly {each.name}: number;" for each in idl.api.structs[name].fields)
        yield "}\n"


def _method(idl: Idl, method: Function) -> Iterator[str]:
    optional = idl.optional_inputs_of(method)
    parameters = [_field(idl, each, each in optional)
                  + " | null" * (each.type.optional and each.type.name in idl.api.objects)
                  for each in idl.inputs_of(method)]
    result = "undefined"
    if output := idl.output_of(method):
        result = f"GPU{output.name}"
    elif method.callback:
        handles = [p for p in idl.api.callbacks[method.callback].parameters
                   if p.type.name in idl.api.objects]
        result = f"Promise<{_type(idl, handles[0].type.name) if handles else 'undefined'}>"
    elif method.result and method.result.name != "Status":
        result = _type(idl, method.result.name)
    yield from _comment(method.contract, "  ")
    yield f"  {method.name}({', '.join(parameters)}): {result};"


def _interfaces(idl: Idl) -> Iterator[str]:
    """Skua's methods, and an overload of each standard one that can be given a string of Skua's."""
    for name, interface in idl.interfaces.items():
        methods = [each for each in interface.methods if is_skua(each.name)]
        methods += [each for each in interface.methods + interface.calls
                    if not is_skua(each.name) and each.name != "hasFeature"
                    and any(_is_extended(idl, p.type.name) for p in idl.inputs_of(each))]
        if methods:
            yield f"interface {'GPU' if name == 'Instance' else f'GPU{name}'} {{"
            for method in methods:
                yield from _method(idl, method)
            yield "}\n"


def _union(strings: list[str]) -> str:
    return " | ".join(f"'{string}'" for string in strings)


def _values(idl: Idl) -> Iterator[str]:
    extended = [name for name in sorted(idl.enums) if _added_strings(idl, name)]
    yield from (f"type GPUSkua{name} = {_union(_added_strings(idl, name))};" for name in extended)
    yield "\n/** A standard type in which each enum, at any depth, also has Skua's strings. */"
    yield "type GPUSkuaExtended<T> ="
    for name in extended:
        # TypeScript takes a union apart here, so a string that no other enum has stands for it.
        others = {s for other, enum in idl.enums.items() if other != name for s in enum.values}
        own = next(string for string in idl.enums[name].values if string not in others)
        yield f"  T extends '{own}' ? T | GPUSkua{name} :"
    yield _WITH_ADDITIONS
    for name in filter(is_skua, sorted(idl.enums)):
        yield f"type GPU{name} = {_union(list(idl.enums[name].values))};"
    for name in filter(is_skua, idl.namespaces):
        yield f"\ndeclare var GPU{name}: {{"
        entries = idl.api.flags[name].entries
        yield from (f"  readonly {macro_case(bit)}: number;" for bit in entries if entries[bit])
        yield "};"
    yield ""


def declarations(idl: Idl) -> Iterator[str]:
    yield f"// {NOTICE}\n// The types of Skua's additions to WebGPU.\n"
    yield '/// <reference types="@webgpu/types" />\n'
    yield from _values(idl)
    yield from _limits(idl)
    # JavaScript never sees a struct that the binding itself puts in a chain.
    chained = [each for name in idl.api.structs for each in idl.dictionary(name).chains]
    hidden = set(filter(is_skua, idl.types_within(chained)))
    used = (idl.input_types() | idl.output_types()) - hidden
    for name, struct in idl.api.structs.items():
        if name in used and "Limits" not in struct.extends:
            yield from _dictionary(idl, struct)
    yield from _interfaces(idl)

"""Writes docs/reference.md, which has every declaration of skua.h with its contract.

An entry is one heading of the page, with what stands under it. C is set as inline code and tables,
because tests/docs runs each fenced block of the manual as a sample.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from c_syntax import NOTICE, initial_value, spell, type_name
from model import (Api, Callback, Constant, Declaration, DriverPart, Feature, Field, Function,
                   MoreValues, Object, Section, Struct, Values, flatten, free_members,
                   reference_counting)
from skua_header import definition, handle_typedef, initialiser_name, prototype

_OPENING = f"""\
<!-- {NOTICE} -->

# Reference for `skua.h`

[`skua/skua.h`](../include/skua/skua.h) declares all that Skua adds to `webgpu.h`. This page has
each declaration with its contract, in the header's order. These rules hold throughout:

- Every function may be called [from any thread](threads.md), and `wgpuGetProcAddress` finds it.
- Start a struct from its initialiser, which gives each member the default in its table.
- A struct that *chains to* another starts with `WGPUChainedStruct chain`. Put the address of that
  member in the other's `nextInChain`, or in the `next` of a struct that is already in the chain.
- A device has a feature only if `requiredFeatures` lists it, or lists a feature that implies it.
- What a feature needs of the driver is given as Vulkan's extensions and feature bits, beyond
  [those that every adapter has](features.md). The features that it implies add their own needs.
- `WGPU_NULLABLE` marks a pointer or a handle that may be null.

The names on this page are those of C. The other languages derive theirs by rule:

| In C | In [C++](cpp.md#skuas-additions) | In [JavaScript](node.md#skuas-additions) |
|---|---|---|
| `wgpuDeviceSkuaSetMemoryBudget(device, n)` | `device.SkuaSetMemoryBudget(n)` \
| `device.skuaSetMemoryBudget(n)` |
| `WGPUSkuaPolygonState`, in a chain | `wgpu::SkuaPolygonState` | The member `skuaPolygonState` |
| `WGPUFeatureName_SkuaPolygonModes` | `wgpu::FeatureName::SkuaPolygonModes` \
| `'skua-polygon-modes'` |
| `WGPUSkuaPolygonMode_Line` | `wgpu::SkuaPolygonMode::Line` | `'line'` |
| `WGPUSkuaShaderFault_Bounds` | `wgpu::SkuaShaderFault::Bounds` | `GPUSkuaShaderFault.BOUNDS` |
| `WGPU_SKUA_NO_MEMORY_BUDGET` | `wgpu::kSkuaNoMemoryBudget` | `Infinity` |

JavaScript has none of the callbacks, and nothing that belongs to the instance, the log, surfaces or
sharing. It has [forms of its own](node.md#skuas-additions) for binding arrays and matrix products.
"""

# In a contract: what it has marked as code, or a name of WebGPU's, Skua's or Vulkan's.
_CODE = re.compile(r"`([^`]+)`|\b((?:wgpu|WGPU|Skua|[Vv]k)[A-Z]\w*|(?:WGPU|SKUA|VK)_\w+)")


@dataclass
class _Entry:
    """Its texts are like contracts: `_markdown` marks and links the names in them."""

    names: list[str]  # Several functions may share one contract.
    kind: str
    contract: str
    declarations: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)  # The first row has the titles.
    parts: list[str] = field(default_factory=list)  # Further names that the entry explains.

    def heading(self) -> str:
        return ", ".join(f"`{name}`" for name in self.names)


# ---- From declarations to entries ----

def _declared(declaration: Function | Callback) -> str:
    head, parameters = prototype(declaration)
    return f"{head}({', '.join(parameters)});"


def _function(function: Function) -> _Entry:
    name = f"wgpu{flatten(function).name}"
    return _Entry([name], "Function", function.contract, [_declared(function)])


def _values(api: Api, values: Values) -> _Entry:
    c_name, is_enum = type_name(values.name), values.name in api.enums
    rows = [[f"`{c_name}_{entry}`", str(number) if is_enum else f"{number:#x}",
             values.contracts.get(entry, "")] for entry, number in values.entries.items()]
    return _Entry([c_name], "Enum" if is_enum else "Flags", values.contract,
                  table=[["Name", "Value", "Meaning"], *rows],
                  parts=[f"{c_name}_{entry}" for entry in values.entries])


def _member_rows(api: Api, member: Field) -> Iterator[list[str]]:
    type_ = member.type
    default = initial_value(api, member, is_plain=True)
    if type_.count:
        count, default = default.split(", ")
        yield [f"`{type_.count}`", "`size_t`", f"`{count}`", f"The length of `{member.name}`."]
    default = "Its defaults" if default.endswith("_INIT") else f"`{default.rpartition(')')[2]}`"
    length = f"[{type_.length}]" if type_.length else ""
    yield [f"`{member.name}`", f"`{spell(type_)}{length}`", default, member.contract]


def _struct(api: Api, struct: Struct) -> Iterator[_Entry]:
    rows = [row for member in struct.fields for row in _member_rows(api, member)]
    entry = _Entry([type_name(struct.name)], "Struct", struct.contract,
                   table=[["Member", "Type", "Default", "Meaning"], *rows])
    if struct.extends:
        bases = ", ".join(map(type_name, struct.extends))
        s_type = api.enums["SType"].entries[struct.name]
        entry.facts += [f"Chains to: {bases}", f"`sType`: WGPUSType_{struct.name}, 0x{s_type:08X}"]
    if struct.extensible:
        links = " or ".join(type_name(each.name) for each in api.extensions_of(struct.name))
        entry.facts.append(f"Starts with: `WGPUChainedStruct* nextInChain`, for {links}" if links
                           else "Starts with: `WGPUChainedStruct* nextInChain`, which must be null")
    entry.facts.append(f"Initialiser: {initialiser_name(struct)}")
    yield entry
    if struct.owning:
        contract = f"Frees the arrays and strings of a {entry.names[0]} that a call has filled in."
        yield _function(replace(free_members(struct), contract=contract))


def _callback(api: Api, callback: Callback) -> Iterator[_Entry]:
    c_name = type_name(f"{callback.name}Callback")
    yield _Entry([c_name], "Callback", callback.contract, [_declared(callback)])
    if not callback.bare:
        contract = f"Holds a {c_name}, and the two pointers that are passed to it."
        yield from _struct(api, replace(callback.info(), contract=contract))


def _need(part: DriverPart) -> str:
    bits = ", ".join(f"`{bit}`" for bit in part.bits)
    return f"{part.extension} with {bits}" if part.extension and bits else part.extension or bits


def _feature(api: Api, feature: Feature) -> _Entry:
    facts = {
        "Value": f"0x{api.enums['FeatureName'].entries[feature.name]:08X}",
        "Implies": ", ".join(f"WGPUFeatureName_{name}" for name in feature.implies),
        "Needs of the driver": "; ".join(map(_need, feature.needs)),
        "Condition": feature.condition_contract,
        "In JavaScript": " or ".join(f"`'{string}'`" for string in feature.javascript),
    }
    return _Entry([f"WGPUFeatureName_{feature.name}"], "Feature", feature.contract,
                  facts=[f"{title}: {text}" for title, text in facts.items() if text])


def _entries(api: Api, declaration: Declaration) -> Iterator[_Entry]:
    match declaration:
        case Constant(name, _, contract):
            yield _Entry([f"WGPU_{name}"], "Constant", contract, [definition(declaration)])
        case Values():
            yield _values(api, declaration)
        # The entries of these two enums are shown with their features and their structs.
        case MoreValues(values) if values.name not in ("FeatureName", "SType"):
            c_name = type_name(values.name)
            for entry, number in values.entries.items():
                yield _Entry([f"{c_name}_{entry}"], "Enum value", values.contracts.get(entry, ""),
                             facts=[f"Value: 0x{number:08X}, in the standard {c_name}"])
        case Feature():
            yield _feature(api, declaration)
        case Struct():
            yield from _struct(api, declaration)
        case Function():
            yield _function(declaration)
        case Callback():
            yield from _callback(api, declaration)
        case Object(name, contract):
            yield _Entry([type_name(name)], "Object", contract,
                         [handle_typedef(name), *map(_declared, reference_counting(name))])


def _sections(api: Api) -> list[tuple[Section, list[_Entry]]]:
    sections: list[tuple[Section, list[_Entry]]] = []
    for declaration in api.additions:
        if isinstance(declaration, Section):
            sections.append((declaration, []))
        entries = sections[-1][1]
        for entry in _entries(api, declaration):
            # As in the header, a function with no contract stands under that of the one before it.
            if entries and entry.kind == entries[-1].kind == "Function" and not entry.contract:
                entries[-1].names += entry.names
                entries[-1].declarations += entry.declarations
            else:
                entries.append(entry)
    return sections


# ---- From entries to Markdown ----

def _anchor(heading: str) -> str:
    return "#" + re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _markdown(text: str, anchors: dict[str, str]) -> str:
    """Sets the names in a text as code, with a link for each that has an anchor."""
    def as_code(found: re.Match[str]) -> str:
        code = found[1] or found[2]
        name = code.removeprefix("const ").removesuffix(" WGPU_NULLABLE").removesuffix("*")
        return f"[`{code}`]({anchors[name]})" if name in anchors else f"`{code}`"

    return _CODE.sub(as_code, text)


def _table(rows: list[list[str]]) -> Iterator[str]:
    """Leaves out a column that has nothing under its title."""
    columns = [column for column in zip(*rows) if any(column[1:])]
    for position, row in enumerate(zip(*columns)):
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        if position == 0:
            yield "|---" * len(row) + "|"
    yield ""


def _entry(entry: _Entry, anchors: dict[str, str]) -> Iterator[str]:
    own = _anchor(entry.heading())
    elsewhere = {name: anchor for name, anchor in anchors.items() if anchor != own}
    yield f"### {entry.heading()}\n"
    if entry.declarations:
        yield "\n>\n".join(f"> `{each}`" for each in entry.declarations) + "\n"
    yield f"*{entry.kind}.* {_markdown(entry.contract, elsewhere)}\n"
    if entry.facts:
        yield "".join(f"- {_markdown(fact, elsewhere)}\n" for fact in entry.facts)
    if entry.table:
        yield from _table([[_markdown(cell, elsewhere) for cell in row] for row in entry.table])


def page(api: Api) -> Iterator[str]:
    sections = _sections(api)
    anchors = {name: _anchor(entry.heading()) for _, entries in sections for entry in entries
               for name in entry.names + entry.parts}
    yield _OPENING
    yield "## Contents\n"
    yield from _table([["Section", "Subject"], *(
        [f"[{section.title}]({_anchor(section.title)})", section.introduction.partition(". ")[0]]
        for section, _ in sections)])
    for section, entries in sections:
        yield f"## {section.title}\n\n{section.introduction}\n"
        for entry in entries:
            yield from _entry(entry, anchors)

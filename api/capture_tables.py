"""Writes what capture and replay know of the API: the table of shapes, and each function's gate."""

from collections.abc import Iterator
from pathlib import Path

import table
from c_syntax import CPP_NOTICE, declarations
from capture_shapes import Member, Shapes, c_fields, c_type
from model import Api, Callback, Function, Struct, Type, flatten, lower_first


def load(folder: Path, api: Api) -> Shapes:
    """The shapes of `api`, and those of capture.api."""
    whole = table.load(folder, "skua.api", "skua_sharing.api", "capture.api")
    sharing = api.additions[len(table.load(folder, "skua.api").additions):]
    outside = {flatten(each).name for each in sharing if isinstance(each, Function)}
    outside |= {each.name for each in sharing if isinstance(each, Struct)}
    events = [each for each in whole.additions[len(api.additions):] if isinstance(each, Callback)]
    return Shapes(whole, outside, events)


def ids(shapes: Shapes) -> Iterator[str]:
    yield CPP_NOTICE
    yield "// The places of the shapes in their table, and numbers for the types of object."
    yield "// They change as the API grows, so a file defines each shape that it uses."
    yield "#pragma once\n\n#include <cstdint>\n\nnamespace skua::capture {\n\nnamespace id {"
    yield from (f"inline constexpr uint16_t k{shape.id} = {number};"
                for number, shape in enumerate(shapes.all))
    yield f"}}  // namespace id\n\ninline constexpr uint16_t kShapeCount = {len(shapes.all)};\n"
    yield "namespace object {"
    yield from (f"inline constexpr uint16_t k{name} = {number};"
                for number, name in enumerate(shapes.api.objects))
    yield "}  // namespace object\n\n}  // namespace skua::capture"


class _Names:
    """Each name once, by its offset in one string."""

    def __init__(self) -> None:
        self.offsets = {"": 0}
        self.size = 1

    def __call__(self, name: str) -> int:
        if name not in self.offsets:
            self.offsets[name] = self.size
            self.size += len(name) + 1
        return self.offsets[name]


def _field(member: Member, owner: str, names: _Names) -> str:
    type_ = {"Handle": f"object::k{member.type}", "Struct": f"id::k{member.type}",
             "Chain": f"id::k{owner}"}.get(member.kind) or names(member.type)
    size = "0" if member.kind == "Struct" else member.size
    flags = ", ".join(str(each).lower() for each in (member.is_output, member.is_optional))
    return (f"  {{Kind::{member.kind}, Form::{member.form}, {size}, {member.count_size}, {flags}, "
            f"{type_}, {member.offset}, {member.count}, {names(member.name)}}},  // {member.name}")


def shape_table(shapes: Shapes) -> Iterator[str]:
    yield CPP_NOTICE
    yield '#include <skua/skua.h>\n\n#include "capture/shapes.h"\n#include "capture/words.h"\n'
    yield "namespace skua::capture {\n\nconstinit const Field kFields[] = {"
    names, rows, count = _Names(), [], 0
    firsts: dict[tuple[str, ...], int] = {}  # Shapes with the same fields share them.
    for shape in shapes.all:
        fields = tuple(_field(member, shape.id, names) for member in shape.members)
        if fields not in firsts:
            firsts[fields] = count
            count += len(fields)
            yield from fields
        traits = " | ".join(f"trait::k{each}" for each in shape.traits) or "0"
        callback = f"id::k{shape.callback}" if shape.callback else "kNoShape"
        rows.append(f"  {{{names(shape.prefix)}, {names(shape.name)}, {firsts[fields]}, "
                    f"{len(fields)}, {shape.size}, {traits}, {callback}}},  // {shape.id}")
    yield "};\n\nconstinit const Shape kShapes[kShapeCount] = {"
    yield from rows
    yield "};\n\nconstinit const NameAt kObjectNames[] = {"
    yield from (f"  {names(name)},  // {name}" for name in shapes.api.objects)
    yield "};\n\nconstinit const char kNames[] ="
    yield from (f'  "{name}\\0"' for name in names.offsets)
    yield ";\n\nstd::span<const Link> links() {\n  static constexpr Link kLinks[] = {"
    yield from (f"    {{WGPUSType_{struct.name}, id::k{struct.name}, id::k{base}}},"
                for struct in shapes.structs.values() for base in struct.extends)
    yield "  };\n  return kLinks;\n}\n\n}  // namespace skua::capture"


def _exported(shapes: Shapes, api: Api) -> list[Function]:
    names = {each.name for each in api.entry_points()}
    return [each for each in map(flatten, shapes.functions) if each.name in names]


def _gate(function: Function) -> Iterator[str]:
    name, result = f"wgpu{function.name}", c_type(function.result or Type("void"))
    parameters = ", ".join(declarations(function.parameters))
    names = [each.name for each in c_fields(function.parameters)]
    arguments, shape = ", ".join(names), f"capture::id::k{function.name}"
    yield f"namespace skua::bodies {{ static {result} ({name})({parameters}); }}"
    yield f"{result} {name}({parameters}) {{"
    if function.owner:
        yield (f"  SKUA_GATE({names[0]}, {shape}, ([](auto... all) {{ return {name}(all...); }}), "
               f"{arguments});")
        yield f"  return (skua::bodies::{name})({arguments});\n}}"
    else:
        if function.name == "CreateInstance":
            yield "  skua::capture::start();"
        body = f"[](auto... all) {{ return (skua::bodies::{name})(all...); }}"
        operands = ", ".join([body, *names])
        yield f"  return skua::capture::recorded<skua::{shape}>({operands});\n}}"
    yield f"#undef {name}\n#define {name}(...) skua::bodies::{name}(__VA_ARGS__)\n"


def gates(shapes: Shapes, api: Api) -> Iterator[str]:
    yield CPP_NOTICE
    yield "// The gate of each exported function, for gates.cpp alone.\n"
    for function in _exported(shapes, api):
        yield from _gate(function)


def replay_lists(shapes: Shapes, api: Api) -> Iterator[str]:
    yield CPP_NOTICE
    yield "// Lists for the replayer. Define the macros of those that you want, and include this."
    lists = {
        "FUNCTION": [each.name for each in _exported(shapes, api)],
        "CALLBACK": [f"{name}Callback" for name in shapes.callbacks],
        "OBJECT": list(api.objects),
        "ENUM": list(api.enums),
        "FLAGS": [f"{name}, {lower_first(name)}Text" for name in api.flags],
    }
    for macro, items in lists.items():
        yield f"\n#ifdef SKUA_{macro}"
        yield from (f"SKUA_{macro}({item})" for item in items)
        yield f"#undef SKUA_{macro}\n#endif"

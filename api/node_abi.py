"""Writes the C side of the Node binding: struct writers, and both ends of each call.

JavaScript lays structs out itself, for a 64-bit little-endian machine. The addon asserts every
offset that it relies on.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import node_results
from blocks import TableError
from c_syntax import CPP_NOTICE, type_name
from model import Api, Field, Function, Passing, Struct, Type, upper_first
from node_idl import call_name, default_of, opening
from webidl import Idl

_SIZES = {"u16": 2, "u32": 4, "i32": 4, "int": 4, "f32": 4, "bool": 4, "u64": 8, "usize": 8,
          "f64": 8}
_WRITERS = {"bool": "u32", "i32": "u32", "int": "u32", "usize": "u64"}
_MOST_ARGUMENTS = 12


@dataclass
class Layout:
    size: int
    alignment: int
    offsets: dict[str, int]  # An array's offset is that of its count.


def _round_up(value: int, alignment: int) -> int:
    return -(-value // alignment) * alignment


def _struct_named(api: Api, name: str) -> Struct | None:
    return api.structs.get(name) or next((s for s in api.callback_infos() if s.name == name), None)


def _size_and_alignment(api: Api, field: Field) -> tuple[int, int]:
    name, passing = field.type.name, field.type.passing
    if passing is Passing.ARRAY or name == "string":
        return 16, 8
    if passing is Passing.VALUE and (struct := _struct_named(api, name)):
        inner = _layout(api, struct)
        return inner.size, inner.alignment
    size = _SIZES.get(name, 4 if name in api.enums else 8) if passing is Passing.VALUE else 8
    return size, size


def _layout(api: Api, struct: Struct) -> Layout:
    end = 16 if struct.extends else 8 if struct.extensible else 0
    layout = Layout(0, 8 if end else 1, {})
    for field in struct.fields:
        size, alignment = _size_and_alignment(api, field)
        layout.offsets[field.name] = _round_up(end, alignment)
        layout.alignment = max(layout.alignment, alignment)
        end = layout.offsets[field.name] + size
    layout.size = _round_up(end, layout.alignment)
    return layout


def _structs(idl: Idl) -> list[Struct]:
    """The structs that the binding's calls take, at any depth."""
    return [idl.api.structs[name] for name in sorted(idl.input_types() & set(idl.api.structs))]


def _number_type(api: Api, name: str) -> str:
    """The type as which memory.js writes a number, an enum or flags."""
    return "u32" if name in api.enums else "u64" if name in api.flags else _WRITERS.get(name, name)


def _item_writer(api: Api, name: str, home: str = "") -> str:
    """The size of an array's items, and the function that writes one."""
    if name in api.structs:
        return f"{_layout(api, api.structs[name]).size}, {home}write{name}"
    if name == "string":
        return "16, memory.string"
    if name in api.objects:
        return "8, memory.handle"
    number = _number_type(api, name)
    return f"{_SIZES[number]}, memory.{number}"


def _scalar(api: Api, field: Field, at: str, value: str) -> str:
    if api.constants.get(field.default) == "UINT32_MAX":
        return f"memory.optionalU32({at}, {value})"
    return f"memory.{_number_type(api, field.type.name)}({at}, {value} ?? {default_of(api, field)})"


def _store(api: Api, field: Field, at: str, value: str) -> str:
    name = field.type.name
    if field.type.passing is Passing.ARRAY:
        return f"memory.array({at}, {value}, {_item_writer(api, name)})"
    if field.type.passing is Passing.POINTER:
        return f"memory.u64({at}, memory.place({value}, {_item_writer(api, name)}))"
    if name in api.objects or name == "string":
        return f"memory.{'string' if name == 'string' else 'handle'}({at}, {value})"
    if field.default == "zero":
        size = _size_and_alignment(api, field)[0]
        return f"if ({value}) write{name}({at}, {value}); else memory.zero({at}, {size})"
    return f"write{name}({at}, {value})" if name in api.structs else _scalar(api, field, at, value)


def _writer(idl: Idl, struct: Struct) -> Iterator[str]:
    api, rules = idl.api, idl.dictionary(struct.name)
    yield "/** @type {memory.Writer} */"
    yield f"function write{struct.name}(at, v = memory.DEFAULTS) {{"
    if struct.extensible or struct.extends:
        yield "  memory.u64(at, 0);"
    if struct.extends:
        yield f"  memory.u32(at + 8, {api.enums['SType'].entries[struct.name]});"
    for name, member in rules.chains.items():
        holder = ".".join(filter(None, ["v", rules.within.get(member)]))
        condition = f"if ({holder}.{member} !== undefined) " if member else ""
        yield f"  {condition}memory.chain(at, {holder}, {_item_writer(api, name)});"
    for name, member in rules.extensions.items():
        chain = f"memory.chain(at, v.{member}, {_item_writer(api, name)})"
        yield f"  if (v.{member} !== undefined) {chain};"
    offsets = _layout(api, struct).offsets
    for field in struct.fields:
        at = f"at + {offsets[field.name]}"
        path = ".".join(filter(None, ["v", rules.within.get(field.name), field.name]))
        if field.type.name.endswith("CallbackInfo"):  # The addon fills it in.
            yield f"  memory.zero({at}, {_size_and_alignment(api, field)[0]});"
        else:
            yield f"  {_store(api, field, at, 'v' if field.name in rules.inline else path)};"
    yield "}\n"


def _limits(idl: Idl) -> Iterator[str]:
    """Where each limit is found, once writeLimits() has run: its extension comes right after."""
    yield "/** The offset and the size of each limit, counted from the start of a Limits. */"
    yield "const limits = {"
    start = 0
    for name in ["Limits", *idl.dictionary("Limits").chains]:
        struct = idl.api.structs[name]
        layout = _layout(idl.api, struct)
        for field in struct.fields:
            offset, size = start + layout.offsets[field.name], _SIZES[field.type.name]
            yield f"  {field.name}: {{ offset: {offset}, size: {size} }},"
        start += layout.size
    yield "};\n"


def structs(idl: Idl) -> Iterator[str]:
    yield opening("Writes converted dictionaries out as C structs.", "../memory")
    for struct in _structs(idl):
        yield from _writer(idl, struct)
    yield from _limits(idl)
    yield "module.exports = {\n  limits,"
    yield from (f"  write{struct.name}," for struct in _structs(idl))
    yield "};"


def _placement(api: Api, parameter: Field) -> str:
    """The expression that puts a parameter in the scratch memory, if it goes there."""
    name, type_ = parameter.name, parameter.type
    if type_.passing is Passing.ARRAY:
        return f"memory.placeAll({name}, {_item_writer(api, type_.name, 'structs.')})"
    if type_.name == "string":
        return f"memory.place({name}, 16, memory.string)"
    if type_.name in api.structs:
        return f"memory.place({name}, {_item_writer(api, type_.name, 'structs.')})"
    return ""


def _js_call(idl: Idl, owner: str, function: Function) -> Iterator[str]:
    api, inputs = idl.api, idl.inputs_of(function)
    if function.name == "requestAdapter":  # The addon's own also takes the adapter's name.
        inputs = [*inputs, Field("name", Type("string"))]
    names = ["self", *(p.name for p in inputs)] + ["id"] * bool(function.callback)
    placed = {p.name: text for p in inputs if (text := _placement(api, p))}
    arguments = ["self.handle"]
    for parameter in inputs:
        name = parameter.name
        if name in placed:
            arguments += [f"{name}.length"] * (parameter.type.passing is Passing.ARRAY)
            arguments.append(f"{name}At")
        elif parameter.type.name in api.objects:
            arguments.append(f"{name}?.handle ?? 0")
        else:
            arguments.append(f"+{name}" if parameter.type.name == "bool" else name)
    arguments += ["id"] * bool(function.callback)

    result = "any" if idl.output_of(function) else "number"
    yield f"/** @type {{({', '.join(f'{name}: any' for name in names)}) => {result}}} */"
    yield f"exports.{call_name(owner, function)} = ({', '.join(names)}) => {{"
    if placed:
        yield f"  let {', '.join(f'{name}At' for name in placed)};\n  memory.begin();\n  do {{"
        yield from (f"    {name}At = {text};" for name, text in placed.items())
        yield "  } while (memory.grew());"
    yield f"  return native.{call_name(owner, function)}({', '.join(arguments)});\n}};\n"


def js_calls(idl: Idl) -> Iterator[str]:
    summary = "The C functions, taking records and converted values."
    yield opening(summary, "../memory", "../native", "./structs")
    for owner, function in idl.c_functions():
        yield from _js_call(idl, owner, function)


def _c_arguments(api: Api, parameter: Field) -> list[str]:
    """How the addon reads a parameter. Each `#` stands for the next argument's index."""
    type_ = parameter.type
    name = type_name(type_.name)
    if type_.passing is Passing.ARRAY:
        return ["in.integer<size_t>(#)", f"in.pointer<{name}*>(#)"]
    if type_.name == "void":
        return ["in.bytes(#)"]
    if type_.name == "string":
        return [f"*in.pointer<{name}*>(#)"]
    if type_.name in api.structs:
        return ["*" * (type_.passing is Passing.VALUE) + f"in.pointer<{name}*>(#)"]
    if type_.name in api.objects:
        return [f"in.pointer<{name}>(#)"]
    return [f"in.{'real' if type_.name in ('f32', 'f64') else 'integer'}<{name}>(#)"]


def _c_call(idl: Idl, owner: str, function: Function) -> Iterator[str]:
    reads = [f"in.pointer<WGPU{owner}>(#)"]
    reads += [text for each in idl.inputs_of(function) for text in _c_arguments(idl.api, each)]
    if function.callback:
        reads.append(f"in.events().on{function.callback}(in.integer<uint32_t>(#))")
    if len(reads) > _MOST_ARGUMENTS:
        raise TableError(f"{function.name} has more than {_MOST_ARGUMENTS} arguments in C")
    arguments = [text.replace("#", str(i)) for i, text in enumerate(reads)]
    arguments += ["&output"] * bool(idl.output_of(function))
    call = f"wgpu{owner}{upper_first(function.name)}({', '.join(arguments)})"
    yield f"napi_value {call_name(owner, function)}(napi_env env, napi_callback_info info) {{"
    yield f"  const Arguments in(env, info, {len(reads)});"
    yield from node_results.returning(idl, function, call)
    yield "}\n"


def c_calls(idl: Idl) -> Iterator[str]:
    yield CPP_NOTICE
    yield "// The addon's end of each call, for addon.cpp alone.\n"
    for struct in _structs(idl):
        layout = _layout(idl.api, struct)
        yield f"static_assert(sizeof(WGPU{struct.name}) == {layout.size});"
        for field in struct.fields:
            member, offset = field.type.count or field.name, layout.offsets[field.name]
            yield f"static_assert(offsetof(WGPU{struct.name}, {member}) == {offset});"
    yield f"static_assert(Arguments::kMostArguments == {_MOST_ARGUMENTS});\n"
    yield from node_results.converters(idl)
    # addon.cpp has its own requests, which also name the adapter and set the device's callbacks.
    plain = [(owner, f) for owner, f in idl.c_functions()
             if f.name not in ("requestAdapter", "requestDevice")]
    for owner, function in plain:
        yield from _c_call(idl, owner, function)
    yield "constexpr Export kCalls[] = {"
    yield from (f'  {{"{call_name(*each)}", {call_name(*each)}}},' for each in plain)
    yield "};\n\n// In the order of `kinds` in enums.js.\nconstexpr Release kReleases[] = {"
    for name in idl.objects():
        yield f"  [](void* handle) {{ wgpu{name}Release(static_cast<WGPU{name}>(handle)); }},"
    yield "};"

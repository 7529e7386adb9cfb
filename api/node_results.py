"""Writes the part of the Node addon that turns what a C function gives into JavaScript values."""

from collections.abc import Iterator

from blocks import TableError
from c_header import structs_in_order
from c_syntax import macro_case
from model import Field, Function, Passing, Struct, is_skua, lower_first
from webidl import NUMBERS, Idl


def value_of(idl: Idl, name: str, value: str) -> str:
    """The expression that converts `value`, whose type is `name`."""
    if name in idl.enums:
        return f"toValue(env, stringOf({value}))"
    if name in idl.api.structs:
        return f"toObject(env, {value})"
    if name == "string":
        return f"toValue(env, toView({value}))"
    if name in ("bool", "u64"):
        return f"{'toBoolean' if name == 'bool' else 'toSize'}(env, {value})"
    if name in NUMBERS or name in idl.api.enums or name in idl.api.flags:
        return f"toNumber(env, {value})"
    raise TableError(f"a {name} cannot be returned to JavaScript")


def _property(idl: Idl, each: Field) -> str:
    if each.type.passing is Passing.VALUE:
        value = value_of(idl, each.type.name, f"from.{each.name}")
    elif each.type.passing is Passing.ARRAY:
        convert = f"[env](const auto& item) {{ return {value_of(idl, each.type.name, 'item')}; }}"
        value = f"toArray(env, from.{each.type.count}, from.{each.name}, {convert})"
    else:
        raise TableError(f"the pointer {each.name} cannot be returned to JavaScript")
    return f'  napi_set_named_property(env, object, "{each.name}", {value});'


def _to_object(idl: Idl, struct: Struct) -> Iterator[str]:
    yield f"napi_value toObject(napi_env env, const WGPU{struct.name}& from) {{"
    yield "  napi_value object = nullptr;\n  napi_create_object(env, &object);"
    yield from (_property(idl, each) for each in struct.fields)
    yield "  return object;\n}\n"


def converters(idl: Idl) -> Iterator[str]:
    types = idl.output_types()
    for name in sorted(types & set(idl.enums)):
        yield f"std::string_view stringOf(WGPU{name} value) {{\n  switch (+value) {{"
        for text, number in idl.enums[name].values.items():
            yield f'    case {number:#x}: return "{text}";'
        yield '  }\n  return "";\n}\n'
    for struct in structs_in_order(idl.api):
        if struct.name in types:
            yield from _to_object(idl, struct)


def _filling(idl: Idl, output: Struct, call: str, has_status: bool) -> Iterator[str]:
    """Makes a call that fills in `output` and its extensions, and returns them as one object."""
    rules = idl.dictionary(output.name)
    links = {lower_first(name): name for name in [*rules.chains, *rules.extensions]}
    yield f"  WGPU{output.name} output = WGPU_{macro_case(output.name)}_INIT;"
    for member, name in links.items():
        yield f"  WGPU{name} {member} = WGPU_{macro_case(name)}_INIT;"
        yield f"  {member}.chain.next = std::exchange(output.nextInChain, &{member}.chain);"
    yield f"  if ({call} != WGPUStatus_Success) return nullptr;" if has_status else f"  {call};"
    yield "  napi_value result = toObject(env, output);"
    for member in links:
        yield f'  napi_set_named_property(env, result, "{member}", toObject(env, {member}));'
    for variable, name in {"output": output.name, **links}.items():
        if idl.api.structs[name].owning:
            yield f"  wgpu{name}FreeMembers({variable});"
    yield "  return result;"


def returning(idl: Idl, function: Function, call: str) -> Iterator[str]:
    """The statements that make `call` and return its result. A failed Status gives undefined."""
    result = function.result.name if function.result else ""
    if output := idl.output_of(function):
        yield from _filling(idl, output, call, result == "Status")
    elif not result:
        yield f"  {call};\n  return nullptr;"
    elif not is_skua(function.name):  # The binding's JavaScript converts these numbers itself.
        yield f"  return toValue(env, {call});"
    elif result == "Status":
        yield f"  return {call} == WGPUStatus_Success ? toBoolean(env, true) : nullptr;"
    else:
        yield f"  return {value_of(idl, result, call)};"

"""Writes the exported functions of skua.h, each of which hands its call to the implementation."""

from collections.abc import Iterator

from blocks import TableError
from c_syntax import CPP_NOTICE, declarations, macro_case, spell, type_name
from model import (ENCODERS, Api, Field, Function, Passing, Struct, Type, flatten, is_skua,
                   lower_first)

_WITHOUT_DEVICE = ("Instance", "Adapter", "Surface")


class _Argument:
    """How a C parameter reaches the implementation."""

    def __init__(self, api: Api, parameter: Field) -> None:
        name, type_ = parameter.name, parameter.type
        self.type, self.value = spell(Type(type_.name, type_.passing)), name
        self.steps: list[str] = []  # The statements that come before the call.
        if type_.passing is Passing.ARRAY:
            self.type = f"std::span<const {type_name(type_.name)}>"
            self.value = f"std::span({name}, {type_.count})"
            self.steps.append(f"REQUIRE_ARRAY({name}, {type_.count});")
        elif type_.passing is not Passing.VALUE:
            if type_.name in api.structs:
                self._pass_struct(api, parameter)
        elif type_.name in api.objects or type_.name == "string":
            self.type = "std::string_view" if type_.name == "string" else f"{type_.name}*"
            self.value = f"fromApi({name})"
        elif type_.name in api.enums:
            self.steps.append(f"REQUIRE_KNOWN({name});")
        elif type_.name in api.flags:
            self.steps.append(f'REQUIRE(!({name} & ~kAll{type_.name}), '
                              f'"{name} {{:#x}} has unknown bits", {name});')

    def _pass_struct(self, api: Api, parameter: Field) -> None:
        name, type_ = parameter.name, parameter.type
        self.type, self.value = self.type.removesuffix("*") + "&", f"*{name}"
        if type_.optional and type_.passing is Passing.POINTER:
            self.value = f"orDefaults({name}, {name}Defaults)"
            self.steps.append(f"const WGPU{type_.name} {name}Defaults = "
                              f"WGPU_{macro_case(type_.name)}_INIT;")
        else:
            self.steps.append(f'REQUIRE({name}, "{name} is null");')
        if api.structs[type_.name].extensible:
            self.steps.append(f"TRY(validateChain({self.value}));")


def _implementation(method: Function) -> str:
    return lower_first(method.name.removeprefix("skua"))


def _value_type(api: Api, method: Function) -> str:
    """What the implementation returns on success. It is empty if that is nothing."""
    result = method.result.name if method.result else ""
    if (method.callback or not method.owner or result in api.objects or result in api.structs
            or result and method.owner in ENCODERS):
        raise TableError(f"{method.name} fits none of the usual wrappers: mark it `custom`")
    return "" if result in ("", "Status") else type_name(result)


def _has_floats(api: Api, parameters: list[Field]) -> bool:
    return any(each.type.name in ("f32", "f64") or each.type.name in api.structs
               and _has_floats(api, api.structs[each.type.name].fields) for each in parameters)


def _dispatch(api: Api, method: Function, handle: str) -> Iterator[str]:
    """The statements that run `call` in one of the wrappers of capi/entry.h."""
    if method.owner in ENCODERS:
        if _has_floats(api, method.parameters):
            yield "  const DefaultFloatScope floats;"
        # An array is listed by its count, since its items may not be there to read.
        listed = [each.type.count or each.name for each in method.parameters
                  if each.type.name != "void"]
        names = ", ".join(listed)
        yield f"""  encode({", ".join([handle, "__func__", "call", f'"{names}"', *listed])});"""
    elif _value_type(api, method):
        yield f"  return *logging({handle}, __func__, call);"
    elif method.result:
        yield f"  return toStatus(logging({handle}, __func__, call));"
    else:
        wrapper = "(void)logging" if method.owner in _WITHOUT_DEVICE else "run"
        yield f"  {wrapper}({handle}, __func__, call);"


def _entry_point(api: Api, method: Function) -> Iterator[str]:
    flat, arguments = flatten(method), [_Argument(api, each) for each in method.parameters]
    outcome = f"Result<{_value_type(api, method)}>"
    values = [argument.value for argument in arguments]
    if method.owner in ENCODERS:
        call = f"self.{_implementation(method)}({', '.join(values)})"
    else:
        call = f"skua::{_implementation(method)}({', '.join(['self', *values])})"
        types = ", ".join([f"{method.owner}&", *(argument.type for argument in arguments)])
        yield f"namespace skua {{ {outcome} {_implementation(method)}({types}); }}"
    result = spell(method.result or Type("void"))
    yield f"{result} wgpu{flat.name}({', '.join(declarations(flat.parameters))}) {{"
    yield f"  const auto call = [&]({method.owner}& self) -> {outcome} {{"
    yield from (f"    {step}" for argument in arguments for step in argument.steps)
    yield f"    return {call};\n  }};"
    yield from _dispatch(api, method, flat.parameters[0].name)
    yield "}\n"


def _member_text(api: Api, member: Field) -> str:
    value = f"value.{member.type.count or member.name}"
    if api.constants.get(member.default) == "UINT32_MAX":
        return f'{value} == UINT32_MAX ? "undefined" : argumentText({value})'
    return f"argumentText({value})"


def _printed_structs(api: Api, fields: list[Field]) -> Iterator[Struct]:
    """The structs of Skua's that an error prints with these fields, each after those within it."""
    for each in fields:
        if is_skua(each.type.name) and each.type.name in api.structs and not each.type.count:
            yield from _printed_structs(api, api.structs[each.type.name].fields)
            yield api.structs[each.type.name]


def _to_text(api: Api, struct: Struct) -> Iterator[str]:
    members = [each for each in struct.fields if each.type.name != "void"]
    pattern = ", ".join(f"{each.type.count or each.name} {{}}" for each in members)
    texts = "".join(f",\n      {_member_text(api, each)}" for each in members)
    yield f"static std::string toText(const WGPU{struct.name}& value) {{"
    yield f'  return skua::format("{{{{{pattern}}}}}"{texts});\n}}\n'


def definitions(api: Api) -> Iterator[str]:
    methods = [each for each in api.additions if isinstance(each, Function) and not each.custom]
    commands = [p for method in methods if method.owner in ENCODERS for p in method.parameters]
    yield CPP_NOTICE
    yield "// The exported functions of skua.h that are not `custom`, for extensions.cpp alone.\n"
    for struct in {struct.name: struct for struct in _printed_structs(api, commands)}.values():
        yield from _to_text(api, struct)
    for method in methods:
        yield from _entry_point(api, method)

"""What a table must keep to beyond its syntax. A name or a number cannot change once released."""

from blocks import TableError
from c_syntax import PRIMITIVES
from model import (Alias, Api, Callback, Constant, Declaration, Feature, Field, Function,
                   MoreValues, Object, Pointer, Struct, Type, Values, upper_first)

# The upper half of each value that Skua adds to an enum of webgpu.h.
_SKUA_BLOCK = 0x534B


def _require(condition: object, message: str) -> None:
    if not condition:
        raise TableError(message)


def _check_type(api: Api, type_: Type) -> None:
    known = [*PRIMITIVES, "Proc", *api.enums, *api.flags, *api.structs, *api.objects]
    known += api.pointers
    known += [f"{name}Callback" for name, callback in api.callbacks.items() if callback.bare]
    known += [info.name for info in api.callback_infos()]
    _require(type_.name in known, f"there is no type {type_.name}")


def _check_fields(api: Api, fields: list[Field]) -> None:
    for field in fields:
        _check_type(api, field.type)
        values = (api.enums | api.flags).get(field.type.name)
        names = values.entries if values else [*api.constants, "zero", "true"]
        is_number = field.default.removeprefix("-")[:1].isdigit() and not values
        _require(not field.default or is_number or field.default in names,
                 f"{field.default} is no value for {field.name}")


def check_references(api: Api, declaration: Declaration) -> None:
    """Everything that the declaration names must exist."""
    match declaration:
        case Struct(name, fields, _, bases):
            _check_fields(api, fields)
            _require(not bases or name in api.enums["SType"].entries, f"{name} has no sType")
            for base in bases:
                _require(base in api.structs and api.structs[base].extensible,
                         f"{name} extends {base}, which is no extensible struct")
        case Function(_, parameters, result, callback):
            _check_fields(api, parameters)
            _check_type(api, result or Type(f"{callback}CallbackInfo" if callback else "void"))
        case Callback(_, parameters) | Pointer(Function(_, parameters)):
            _check_fields(api, parameters)
        case Alias(name, struct):
            _require(struct in api.structs, f"{name} stands for {struct}, which is no struct")
        case Feature(name, implies=implied):
            for other in implied:
                _require(other in api.features, f"{name} implies {other}, which is no feature")


def check_naming(api: Api, declaration: Declaration) -> None:
    """What Skua adds has its prefix and its block of numbers, which the standard will not use."""
    match declaration:
        case MoreValues(values):
            for entry, number in values.entries.items():
                _require(entry.startswith("Skua"), f"{entry} does not start with Skua")
                _require(values.name != "FeatureName" or entry in api.features,
                         f"{entry} needs a row: write it as `feature {entry}={number:#x}`")
                _require(values.name in api.flags or number >> 16 == _SKUA_BLOCK,
                         f"{entry}={number:#x} is outside Skua's block, {_SKUA_BLOCK:#x}____")
        case Constant(name):
            _require(name.startswith("SKUA_"), f"{name} does not start with SKUA_")
        case Values(name) | Struct(name) | Callback(name) | Object(name):
            _require(name.startswith("Skua"), f"{name} does not start with Skua")
        case Function(name, owner=owner) if not owner.startswith("Skua"):
            _require(name.startswith("skua"), f"{name} does not start with skua")
            _require(upper_first(name) not in [*api.enums, *api.flags, *api.structs, *api.objects],
                     f"in C++, {name} would hide the type {upper_first(name)}")

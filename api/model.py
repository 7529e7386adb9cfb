"""The API table as data. Names are kept without the WGPU prefix."""

from dataclasses import dataclass, field
from enum import Enum, auto


class Passing(Enum):
    VALUE = auto()
    POINTER = auto()  # T*: the callee reads it
    MUTABLE = auto()  # T&: the callee may write it
    ARRAY = auto()  # T[count]: a count, then a pointer


@dataclass(frozen=True)
class Type:
    name: str
    passing: Passing = Passing.VALUE
    optional: bool = False
    count: str = ""


@dataclass(frozen=True)
class Field:
    """A struct member or a parameter."""

    name: str
    type: Type
    default: str = ""


@dataclass
class Values:
    """An enum or a set of flags."""

    name: str
    entries: dict[str, int]


@dataclass
class Struct:
    name: str
    fields: list[Field]
    extensible: bool = False
    extends: list[str] = field(default_factory=list)
    owning: bool = False


@dataclass
class Function:
    """A function, a method (without its first parameter) or a callback (without its userdata)."""

    name: str
    parameters: list[Field]
    result: Type | None = None
    callback: str = ""
    immediate: bool = False


@dataclass
class Api:
    constants: dict[str, str] = field(default_factory=dict)
    enums: dict[str, Values] = field(default_factory=dict)
    flags: dict[str, Values] = field(default_factory=dict)
    structs: dict[str, Struct] = field(default_factory=dict)
    callbacks: dict[str, Function] = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)
    objects: dict[str, list[Function]] = field(default_factory=dict)

    def callback_infos(self) -> list[Struct]:
        """The struct that goes with each callback."""
        infos = []
        for callback in self.callbacks.values():
            fields = [] if callback.immediate else [Field("mode", Type("CallbackMode"))]
            fields += [Field("callback", Type(f"{callback.name}Callback")), *USERDATA]
            infos.append(Struct(f"{callback.name}CallbackInfo", fields, extensible=True))
        return infos

    def entry_points(self) -> list[Function]:
        """Every exported function, named without `wgpu` and with all its C parameters."""
        found = [_flatten(function, "") for function in self.functions]
        for name, methods in self.objects.items():
            counting = [Function("addRef", []), Function("release", [])]
            found += [_flatten(method, name) for method in methods + counting]
        for struct in self.structs.values():
            if struct.owning:
                found.append(_flatten(Function("freeMembers", []), struct.name))
        return found


USERDATA = [Field(f"userdata{n}", Type("void", Passing.MUTABLE, optional=True)) for n in (1, 2)]


def upper_first(name: str) -> str:
    return name[:1].upper() + name[1:]


def lower_first(name: str) -> str:
    return name[:1].lower() + name[1:]


def _flatten(function: Function, owner: str) -> Function:
    parameters = [Field(lower_first(owner), Type(owner))] if owner else []
    parameters += function.parameters
    result = function.result
    if function.callback:
        parameters.append(Field("callbackInfo", Type(f"{function.callback}CallbackInfo")))
        result = Type("Future")
    return Function(owner + upper_first(function.name), parameters, result)

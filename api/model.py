"""The API table as data. Names are kept without the WGPU prefix.

A contract is the text that a header prints above a declaration, and the reference beside it.
"""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TypeVar

_T = TypeVar("_T")


class Passing(Enum):
    VALUE = auto()
    POINTER = auto()  # T*: the callee reads it
    MUTABLE = auto()  # T&: the callee may write it
    ARRAY = auto()  # T[count]: a count, then a pointer
    MUTABLE_ARRAY = auto()  # T&[count]: the same, and the callee may write it


@dataclass(frozen=True)
class Type:
    name: str
    passing: Passing = Passing.VALUE
    optional: bool = False
    count: str = ""
    length: int = 0  # T<n>: an array that lies in its struct


@dataclass(frozen=True)
class Field:
    """A struct member or a parameter."""

    name: str
    type: Type
    default: str = ""
    contract: str = ""


@dataclass
class Section:
    title: str
    introduction: str = ""  # Markdown, for the reference alone.


@dataclass
class Absence:
    """What follows, up to the next of these, is declared and does not work."""

    subject: str


@dataclass
class Constant:
    name: str
    value: str
    contract: str = ""


@dataclass
class Values:
    """An enum or a set of flags."""

    name: str
    entries: dict[str, int] = field(default_factory=dict)
    contract: str = ""
    contracts: dict[str, str] = field(default_factory=dict)  # Those of the entries.
    aliases: dict[str, str] = field(default_factory=dict)  # Second names, and their entries.

    def numbers(self) -> dict[str, int]:
        """The entries, and then the aliases."""
        return self.entries | {alias: self.entries[name] for alias, name in self.aliases.items()}


@dataclass
class MoreValues:
    """Entries that an extension adds to an enum or a set of flags of webgpu.h."""

    values: Values


@dataclass
class Struct:
    name: str
    fields: list[Field]
    extensible: bool = False
    extends: list[str] = field(default_factory=list)
    owning: bool = False
    contract: str = ""


@dataclass
class Function:
    """A function, or a method of `owner` without its first parameter."""

    name: str
    parameters: list[Field]
    result: Type | None = None
    callback: str = ""
    owner: str = ""
    contract: str = ""
    custom: bool = False  # Its exported function is written by hand.


@dataclass
class Callback:
    """The type of a callback. Its parameters leave out the userdata."""

    name: str
    parameters: list[Field]
    immediate: bool = False  # It has no mode.
    bare: bool = False  # Nor has it an info struct: functions take it with its userdata.
    contract: str = ""
    result: Type | None = None

    def info(self) -> Struct:
        fields = [] if self.immediate else [Field("mode", Type("CallbackMode"))]
        fields += [Field("callback", Type(f"{self.name}Callback")), *USERDATA]
        return Struct(f"{self.name}CallbackInfo", fields, extensible=True)


@dataclass
class Pointer:
    """The type of a plain pointer to a function."""

    signature: Function


@dataclass
class Alias:
    """An earlier name of a struct."""

    name: str
    struct: str


@dataclass
class Object:
    name: str
    contract: str = ""


@dataclass(frozen=True)
class DriverPart:
    """A Vulkan extension, a struct of a physical device with some of its bits, or both."""

    extension: str
    after: str  # An extension that this one depends on.
    struct: str  # Without VkPhysicalDevice.
    bits: tuple[str, ...]


@dataclass
class Feature:
    """The row of a feature. Its number is in the enum FeatureName."""

    name: str
    contract: str = ""
    needs: list[DriverPart] = field(default_factory=list)
    uses: list[DriverPart] = field(default_factory=list)
    reads: list[DriverPart] = field(default_factory=list)
    implies: list[str] = field(default_factory=list)
    condition: str = ""
    condition_contract: str = ""  # What the condition asks of a driver, in words.
    wgsl: str = ""
    javascript: list[str] = field(default_factory=list)


Declaration = (Section | Absence | Constant | Values | MoreValues | Struct | Function | Callback
               | Pointer | Alias | Object | Feature)


@dataclass
class Api:
    constants: dict[str, str] = field(default_factory=dict)
    enums: dict[str, Values] = field(default_factory=dict)
    flags: dict[str, Values] = field(default_factory=dict)
    structs: dict[str, Struct] = field(default_factory=dict)
    callbacks: dict[str, Callback] = field(default_factory=dict)
    pointers: dict[str, Function] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)
    objects: dict[str, list[Function]] = field(default_factory=dict)
    features: dict[str, Feature] = field(default_factory=dict)
    # What every adapter needs of its driver, and what it uses with no feature to ask for.
    driver: Feature = field(default_factory=lambda: Feature(""))
    # What the extensions declare, in the order of their table. All of it is in the above too.
    additions: list[Declaration] = field(default_factory=list)

    def callback_infos(self) -> list[Struct]:
        return [callback.info() for callback in self.callbacks.values() if not callback.bare]

    def without(self, other: "Api") -> "Api":
        """The C declarations that this has and `other` has not, less the entries of enums."""
        def more(mine: dict[str, _T], theirs: dict[str, _T]) -> dict[str, _T]:
            return {name: each for name, each in mine.items() if name not in theirs}

        return Api(more(self.constants, other.constants), more(self.enums, other.enums),
                   more(self.flags, other.flags), more(self.structs, other.structs),
                   more(self.callbacks, other.callbacks), more(self.pointers, other.pointers),
                   more(self.aliases, other.aliases), objects=more(self.objects, other.objects))

    def extensions_of(self, base: str) -> list[Struct]:
        """The structs that belong in the chain of `base`."""
        return [struct for struct in self.structs.values() if base in struct.extends]

    def entry_points(self) -> list[Function]:
        """Every exported function, named without `wgpu` and with all its C parameters."""
        found = list(self.functions)
        for name, methods in self.objects.items():
            found += methods + reference_counting(name)
        found += [free_members(struct) for struct in self.structs.values() if struct.owning]
        return [flatten(function) for function in found]


ENCODERS = ("CommandEncoder", "ComputePassEncoder", "RenderPassEncoder", "RenderBundleEncoder")
USERDATA = [Field(f"userdata{n}", Type("void", Passing.MUTABLE, optional=True)) for n in (1, 2)]


def upper_first(name: str) -> str:
    return name[:1].upper() + name[1:]


def lower_first(name: str) -> str:
    return name[:1].lower() + name[1:]


def is_skua(name: str) -> bool:
    """Whether the name, in any of its spellings, is one of Skua's additions."""
    return name.lower().startswith("skua")


def reference_counting(owner: str) -> list[Function]:
    return [Function(name, [], owner=owner) for name in ("addRef", "release")]


def free_members(struct: Struct) -> Function:
    return Function("freeMembers", [], owner=struct.name)


def flatten(function: Function) -> Function:
    """The function as C has it: named without `wgpu`, and with all its parameters."""
    owner = function.owner
    parameters = [Field(lower_first(owner), Type(owner))] if owner else []
    for parameter in function.parameters:
        parameters += [parameter, *USERDATA * parameter.type.name.endswith("Callback")]
    result = function.result
    if function.callback:
        parameters.append(Field("callbackInfo", Type(f"{function.callback}CallbackInfo")))
        result = Type("Future")
    name = owner + upper_first(function.name)
    return replace(function, name=name, parameters=parameters, result=result, callback="")

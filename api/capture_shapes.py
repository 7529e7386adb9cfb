"""Describes each call, struct and callback as a capture holds it: as a shape, with fields.

src/capture/shapes.h has the same words in C++, and docs/capture.md has the format of the file.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from blocks import TableError
from c_syntax import spell, type_name
from model import (ENCODERS, USERDATA, Api, Callback, Field, Function, Passing, Struct, Type,
                   flatten, is_skua, reference_counting, upper_first)

# The kind of each primitive type.
_KINDS = {"bool": "Unsigned", "u8": "Unsigned", "u16": "Unsigned", "u32": "Unsigned",
          "u64": "Unsigned", "usize": "Unsigned", "i32": "Signed", "int": "Signed",
          "f32": "Float", "f64": "Double", "string": "String", "cstring": "CString"}

# The pointers of the standard whose count is a member or a parameter of its own.
_COUNTED = {"code": "codeSize", "futures": "futureCount"}
# Dear ImGui leaves this one's nextInChain uninitialised, so nothing may follow that pointer.
_UNREAD_CHAINS = ("VertexBufferLayout",)

_POLLS = ("InstanceProcessEvents", "InstanceWaitAny", "DevicePoll", "BufferGetMapState",
          "SkuaSharedFenceGetValue")
_ORDERED = ("mapAsync", "unmap", "destroy")


@dataclass
class Member:
    """A field of a shape. Its sizes and offsets are C++ expressions."""

    name: str
    kind: str
    type: str = ""  # The enum, flags, object or struct.
    form: str = "Value"
    size: str = "0"
    offset: str = "0"
    count: str = "0"  # Where the count of an array lies, or the length of a fixed one.
    count_size: str = "0"
    is_output: bool = False
    is_optional: bool = False


@dataclass
class Shape:
    id: str
    name: str
    members: list[Member]
    size: str
    traits: list[str] = field(default_factory=list)
    callback: str = ""  # The shape of the callback, if it is a call that starts a future.
    prefix: str = ""  # What comes before `name` in C, such as wgpuQueue.


def c_fields(fields: list[Field]) -> Iterator[Field]:
    """The members or parameters as C has them: an array's count is one more."""
    for each in fields:
        if each.type.count:
            yield Field(each.type.count, Type("usize"))
        yield each


def c_type(type_: Type) -> str:
    return spell(Type(type_.name, type_.passing))


def _room(fields: list[Field]) -> str:
    return f"kRoom<{', '.join(c_type(each.type) for each in fields)}>"


def _count_of(fields: list[Field], index: int) -> str:
    """The name of the field that counts the items of this one, if any does."""
    this, names = fields[index], [each.name for each in fields]
    if this.type.count or this.type.passing is Passing.VALUE:
        return this.type.count
    if this.type.name == "void" and this.type.passing is Passing.POINTER:
        sizes = ("size", f"{this.name}Size")
        return next((name for name in names[index + 1:index + 2] if name in sizes), "")
    return _COUNTED[this.name] if _COUNTED.get(this.name) in names else ""


class Shapes:
    """Every shape of an API. `outside` names the rows that reach outside the process's WebGPU."""

    def __init__(self, api: Api, outside: set[str], events: list[Callback]) -> None:
        self.api, self.outside = api, outside
        infos = [info for info in api.callback_infos() if info.fields[0].name == "mode"]
        self.structs = api.structs | {
            info.name: Struct(info.name, info.fields[:1]) for info in infos}
        self.functions = [each for each in api.functions if each.name != "getProcAddress"]
        for name, methods in api.objects.items():
            self.functions += methods + reference_counting(name)
        self.callbacks = sorted({each.callback for each in self.functions} - {""})
        self.all = [*map(self._call, self.functions), *map(self._struct, self.structs.values())]
        self.all += [self._event(f"{name}Callback", api.callbacks[name].parameters, USERDATA)
                     for name in self.callbacks]
        self.all += [self._event(each.name, each.parameters, []) for each in events]

    def _member(self, owner: str, this: Field, is_counted: bool) -> Member | None:
        """None for a callback and what goes with it, which mean nothing to another process."""
        api, type_, name = self.api, this.type, this.type.name
        if this in USERDATA or name.endswith("Callback") or (
                name.endswith("CallbackInfo") and name not in self.structs):
            return None
        member = Member(this.name, "Address", is_optional=type_.optional)
        if name == "void" and is_counted:
            member.kind, member.size = "Bytes", "1"
        elif name == "void" and type_.passing is Passing.POINTER:
            raise TableError(f"a capture cannot hold {owner}.{this.name}: a parameter `size` or "
                             f"`{this.name}Size` must follow it")
        elif name in ("void", "Proc") or name in api.pointers:
            return member
        elif name in _KINDS:
            member.kind = _KINDS[name]
        else:
            member.type = name
            member.kind = ("Handle" if name in api.objects else
                           "Struct" if name in self.structs else "Unsigned")
        if member.kind != "Bytes":
            member.size = f"sizeof({type_name(name)})"
        if is_counted or type_.length:
            member.form, member.count = "Array" if is_counted else "Fixed", str(type_.length)
        elif type_.passing is Passing.POINTER and member.kind != "Struct":
            raise TableError(f"a capture cannot hold {owner}.{this.name}: give it a count, as in "
                             f"{name}[count]")
        elif type_.passing is not Passing.VALUE:
            member.form = "Pointer"
        member.is_output = type_.passing in (Passing.MUTABLE, Passing.MUTABLE_ARRAY)
        return member

    def _members(self, owner: str, fields: list[Field], offsets: dict[str, str]) -> list[Member]:
        counts = [_count_of(fields, index) for index in range(len(fields))]
        types = {each.name: each.type for each in c_fields(fields)}
        found = []
        for this, count in zip(fields, counts):
            member = None if this.name in counts else self._member(owner, this, bool(count))
            if member:
                member.offset = offsets[this.name]
                if count:
                    member.count = offsets[count]
                    member.count_size = f"sizeof({c_type(types[count])})"
                found.append(member)
        return found

    def _arguments(self, owner: str, fields: list[Field]) -> list[Member]:
        flat = list(c_fields(fields))
        offsets = {each.name: _room(flat[:index]) for index, each in enumerate(flat)}
        return self._members(owner, fields, offsets)

    def _struct(self, struct: Struct) -> Shape:
        offsets = {each.name: f"offsetof(WGPU{struct.name}, {each.name})"
                   for each in c_fields(struct.fields)}
        members = self._members(struct.name, struct.fields, offsets)
        if written := [each.name for each in members if each.is_output]:
            raise TableError(f"a capture cannot hold {struct.name}.{written[0]}, since a struct "
                             "is either read or written as a whole")
        if struct.extensible and struct.name not in _UNREAD_CHAINS:
            members.insert(0, Member("nextInChain", "Chain", is_optional=True))
        is_outside = struct.name in self.outside or any(m.kind == "Address" for m in members)
        return Shape(struct.name, struct.name, members, f"sizeof(WGPU{struct.name})",
                     ["Outside"] * is_outside + ["Extension"] * is_skua(struct.name))

    def _event(self, name: str, fields: list[Field], userdata: list[Field]) -> Shape:
        return Shape(name, name, self._arguments(name, fields),
                     _room([*c_fields(fields), *userdata]), ["Event"])

    def _call(self, function: Function) -> Shape:
        flat = flatten(function)
        fields = list(flat.parameters)
        if flat.result:
            if flat.result.name in [*self.structs, "string"] and flat.result.name != "Future":
                raise TableError(f"a capture cannot hold the result of {flat.name}: have it fill "
                                 "in a parameter")
            is_address = flat.result.passing is not Passing.VALUE
            fields.append(Field("result", Type("Proc") if is_address else flat.result))
        members = self._arguments(flat.name, fields)
        if flat.result:
            members[-1].is_output = True
        callback = f"{function.callback}Callback" if function.callback else ""
        return Shape(flat.name, upper_first(function.name), members,
                     _room(list(c_fields(flat.parameters))),
                     list(self._traits(function, flat, members)), callback,
                     f"wgpu{function.owner}")

    def _traits(self, function: Function, flat: Function, members: list[Member]) -> Iterator[str]:
        name, owner = function.name, function.owner
        verb = name.removeprefix("skua").lower()
        makes = flat.result is not None and flat.result.name in self.api.objects
        has_output = any(each.is_output for each in members)
        is_query = verb.startswith(("get", "has")) and has_output and not (
            makes or function.callback)
        takes_address = any(each.kind == "Address" and not each.is_output for each in members)
        traits = {
            "Call": True,
            "AddRef": name == "addRef",
            "Release": name == "release",
            "Command": owner in ENCODERS and not has_output and name not in ("addRef", "release"),
            "Query": is_query,
            "Poll": flat.name in _POLLS,
            "Ordered": name in _ORDERED or owner == "Queue" and name not in ("addRef", "release"),
            "Returns": has_output,
            "Status": flat.result == Type("Status"),
            "Outside": flat.name in self.outside or takes_address,
            "Extension": is_skua(name) or is_skua(owner),
            "Hook": any(each.type.name.endswith("Callback") for each in function.parameters),
        }
        return (trait for trait, holds in traits.items() if holds)

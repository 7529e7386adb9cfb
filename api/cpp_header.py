"""Writes webgpu_cpp.h: the wgpu:: API, whose types have the layouts of the C ones."""

from collections.abc import Iterator

from c_header import structs_in_order
from c_syntax import NOTICE, declarations, spell, type_name
from model import Api, Callback, Field, Function, Passing, Struct, Type, upper_first

_OPENING = f"""\
// {NOTICE}
//
// WebGPU for C++17, in the form that programs for Dawn and Emscripten use: handles that own a
// reference, scoped enums, structs that start with their defaults, and callbacks that are any
// callable. Each function is one inline call of its C function. The additions to the standard are
// those of <{{additions}}>, which has their contracts.
// clang-format off
#if defined(SKUA_DAWN_HEADERS) && !defined(SKUA_DAWN_WEBGPU_CPP_H_)
#define SKUA_DAWN_WEBGPU_CPP_H_  // The program links the drop-in for Dawn.
#include <dawn/webgpu_cpp.h>
#endif
#ifndef WEBGPU_CPP_H_
#define WEBGPU_CPP_H_

#include <{{additions}}>
#include <webgpu/webgpu_cpp_base.h>
"""

_AFTER_ENUMS = """\
// A Status that is also true on success.
struct ConvertibleStatus {
  constexpr operator Status() const { return status; }
  constexpr explicit operator bool() const { return status == Status::Success; }
  constexpr explicit operator WGPUStatus() const { return WGPUStatus(status); }
  template <typename Number, typename = std::enable_if_t<std::is_integral_v<Number>>>
  constexpr explicit operator Number() const { return Number(status); }
  constexpr ConvertibleStatus& operator=(Status other) { return status = other, *this; }
  Status status;
};

struct ChainedStruct {
  const ChainedStruct* nextInChain = nullptr;
  SType sType = {};
};

struct ChainedStructOut {
  ChainedStructOut* nextInChain = nullptr;
  SType sType = {};
};
"""

_AFTER_STRUCTS = """\
inline bool operator==(const TextureComponentSwizzle& a, const TextureComponentSwizzle& b) {
  return a.r == b.r && a.g == b.g && a.b == b.b && a.a == b.a;
}
inline bool operator!=(const TextureComponentSwizzle& a, const TextureComponentSwizzle& b) {
  return !(a == b);
}
"""

# Programs write both DeviceDescriptor{.label = x} and, for Dawn, DeviceDescriptor{{.label = x}}.
# Only an aggregate whose members lie in an anonymous struct takes both.
_TWICE_BRACED = "DeviceDescriptor"
_TWICE_BRACED_DECLARATION = """\
#ifdef WGPU_DETAIL_IS_GCC
namespace detail {
template <typename StringView, typename QueueDescriptor>
struct DeviceDescriptor;
}
using DeviceDescriptor = detail::DeviceDescriptor<StringView, QueueDescriptor>;
#else
struct DeviceDescriptor;
#endif
"""
_TWICE_BRACED_HEAD = """\
// Its members lie in an anonymous struct, so that {.label = x} and {{.label = x}} both work. GCC
// lets such a struct have members with constructors only if their types are a template's arguments.
#ifdef WGPU_DETAIL_IS_GCC
template <typename StringView, typename QueueDescriptor>
struct detail::DeviceDescriptor {
#else
struct DeviceDescriptor {
#endif
  using Init = DeviceDescriptor;"""

_WAIT_FOR_ONE = """\
inline WaitStatus Instance::WaitAny(Future future, uint64_t timeoutNS) const {
  FutureWaitInfo wait{future};
  return WaitAny(1, &wait, timeoutNS);
}
"""

_OWN_TYPES = {"bool": "Bool", "string": "StringView", "Proc": "Proc"}
_CALLABLE = "template <typename F, typename... Userdata>"
_BOUND = "detail::Bind(std::move(callback), std::move(userdata)...)"


def entry_name(name: str) -> str:
    return f"e{name}" if name[0].isdigit() else name


def _constant(name: str) -> str:
    return "k" + name.title().replace("_", "")


def _bare_callback(function: Function) -> str:
    """The name of the callback that is the function's one parameter, or else nothing."""
    types = [each.type.name for each in function.parameters]
    is_bare = len(types) == 1 and types[0].endswith("Callback")
    return types[0].removesuffix("Callback") if is_bare else ""


def _takes_callable(function: Function) -> bool:
    return bool(function.callback or _bare_callback(function))


class _Writer:
    def __init__(self, api: Api) -> None:
        self.api = api
        # The structs that the library fills in, and their extensions.
        self.outputs = {field.type.name for function in api.entry_points()
                        for field in function.parameters if field.type.passing is Passing.MUTABLE}
        self.outputs |= {s.name for s in api.structs.values() if self.outputs & set(s.extends)}

    # ---- Types and values ----

    def is_own(self, name: str) -> bool:
        """Whether C++ has a type of its own for it, which needs converting."""
        return name in self.api.structs or name in self.api.objects or self.is_scoped(name)

    def is_scoped(self, name: str) -> bool:
        return name in self.api.enums or name in self.api.flags

    def spell(self, type_: Type) -> str:
        name = type_.name if self.is_own(type_.name) else type_name(type_.name)
        name = _OWN_TYPES.get(type_.name, name)
        if type_.passing is Passing.VALUE:
            return f"std::array<{name}, {type_.length}>" if type_.length else name
        is_mutable = type_.passing in (Passing.MUTABLE, Passing.MUTABLE_ARRAY)
        return f"{name}*" if is_mutable else f"{name} const*"

    def default(self, field: Field) -> str:
        name, default = field.type.name, field.default
        if field.type.passing is not Passing.VALUE or name in self.api.objects:
            return "nullptr"
        if default == "zero":
            return f"{{nullptr, {self.api.structs[name].fields[0].type.name}::BindingNotUsed}}"
        if name in self.api.enums and "Undefined" in self.api.enums[name].entries:
            default = default or "Undefined"
        if default and self.is_scoped(name):
            return f"{name}::{entry_name(default)}"
        return _constant(default) if default in self.api.constants else default or "{}"

    def to_c(self, field: Field) -> str:
        name, type_ = field.name, field.type
        if type_.passing is not Passing.VALUE:
            c_type = spell(Type(type_.name, type_.passing))
            pointer = f"reinterpret_cast<{c_type}>({name})" if self.is_own(type_.name) else name
            return f"{type_.count}, {pointer}" if type_.count else pointer
        if type_.name in self.api.objects:
            return f"{name}.Get()"
        return f"static_cast<WGPU{type_.name}>({name})" if self.is_scoped(type_.name) else name

    def from_c(self, type_: Type, value: str) -> str:
        name = type_.name
        if type_.passing is not Passing.VALUE:
            pointer = f"reinterpret_cast<{self.spell(type_)}>({value})"
            if name in self.api.objects:
                return f"*{pointer}"
            return pointer if self.is_own(name) else value
        if name in self.api.objects:
            return f"{name}::Acquire({value})"
        if name == "Future":
            return f"Future{{{value}.id}}"
        return f"static_cast<{self.spell(type_)}>({value})"

    def values(self) -> Iterator[str]:
        for name, value in self.api.constants.items():
            c_type = {"UINT32_MAX": "uint32_t", "UINT64_MAX": "uint64_t", "NAN": "float"}
            yield f"inline constexpr {c_type.get(value, 'size_t')} {_constant(name)} = WGPU_{name};"
        for base, kinds in (("uint32_t", self.api.enums), ("WGPUFlags", self.api.flags)):
            for name, values in kinds.items():
                if name == "OptionalBool":
                    continue
                yield f"\nenum class {name} : {base} {{"
                yield from (f"  {entry_name(e)} = {n:#x}," for e, n in values.numbers().items())
                yield "};"
                if kinds is self.api.flags:
                    yield f"WGPU_DETAIL_FLAG_OPERATORS({name})"
        yield f"\n{_AFTER_ENUMS}"

    # ---- Functions ----

    def parameters(self, function: Function, with_defaults: bool) -> str:
        """Those at the end that are optional, or have a default in the table, get one."""
        if _bare_callback(function):
            return "F callback, Userdata... userdata"
        found: list[str] = []
        with_defaults &= not function.callback
        for field in reversed(function.parameters):
            with_defaults &= bool(field.default or field.type.optional)
            type_ = self.spell(field.type)
            if field.type.name in self.api.objects and field.type.passing is Passing.VALUE:
                type_ = f"const {type_}&"
            found.append(f"{type_} {field.name}" + f" = {self.default(field)}" * with_defaults)
            if field.type.count:
                found.append(f"size_t {field.type.count}" + " = 0" * with_defaults)
        callable_ = ["CallbackMode callbackMode, F callback, Userdata... userdata"]
        return ", ".join(found[::-1] + callable_ * bool(function.callback))

    def signature(self, function: Function, scope: str = "", with_defaults: bool = True) -> str:
        result = self.spell(function.result or Type("Future" if function.callback else "void"))
        result = "ConvertibleStatus" if result == "Status" else result
        name = scope + upper_first(function.name)
        return f"{result} {name}({self.parameters(function, with_defaults)})"

    def body(self, function: Function, owner: str = "") -> Iterator[str]:
        arguments = ["Get()"] * bool(owner)
        if bare := _bare_callback(function):
            yield f"  const auto info = detail::{bare}Info({_BOUND});"
            arguments += ["info.callback", "info.userdata1", "info.userdata2"]
        else:
            arguments += map(self.to_c, function.parameters)
        result = function.result
        if function.callback:
            arguments.append(f"detail::{function.callback}Info(callbackMode, {_BOUND})")
            result = Type("Future")
        for field in function.parameters:
            filled = self.api.structs.get(field.type.name)
            if filled and field.type.passing is Passing.MUTABLE and self.holds_anything(filled):
                yield f"  if ({field.name}) {field.name}->Reset();"
        call = f"wgpu{owner}{upper_first(function.name)}({', '.join(arguments)})"
        if result and result.name == "Status":
            yield f"  return {{{self.from_c(result, call)}}};\n}}"
        else:
            yield f"  return {self.from_c(result, call)};\n}}" if result else f"  {call};\n}}"

    def setter(self, callback: Callback, scope: str = "") -> str:
        mode = "" if callback.immediate else "CallbackMode callbackMode, "
        return f"void {scope}Set{callback.name}Callback({mode}F callback, Userdata... userdata)"

    def argument(self, field: Field) -> tuple[str, str]:
        """The type of what a callable gets for a parameter of its C callback, and the value."""
        type_ = field.type
        if type_.count:
            byte = "std::byte" if type_.passing is Passing.MUTABLE_ARRAY else "const std::byte"
            span = f"detail::Span<{byte}>"
            return span, f"{span}{{reinterpret_cast<{byte}*>({field.name}), {type_.count}}}"
        is_borrowed = type_.name in self.api.objects and type_.passing is not Passing.VALUE
        spelt = f"const {type_.name}&" if is_borrowed else self.spell(type_)
        return spelt, self.from_c(type_, field.name)

    def callback_type(self, callback: Callback) -> str:
        types = ", ".join(self.argument(field)[0] for field in callback.parameters)
        signature = f"{self.spell(callback.result or Type('void'))}({types})"
        return (f"template <typename... T>\nusing {callback.name}Callback = "
                f"typename detail::CallbackType<{signature}, T...>::Type;")

    def callback_info(self, callback: Callback) -> Iterator[str]:
        """The function that makes a C callback info from a callable."""
        mode = "" if callback.immediate else "CallbackMode callbackMode, "
        c_parameters = "".join(f"{each}, " for each in declarations(callback.parameters))
        arguments = "".join(f", {self.argument(field)[1]}" for field in callback.parameters)
        returns = f"return ({self.spell(callback.result)})" if callback.result else ""
        info = f"WGPU{callback.name}CallbackInfo"
        if callback.bare:
            info = f"BareCallbackInfo<WGPU{callback.name}Callback>"
        yield "template <typename F>"
        yield f"{info} {callback.name}Info({mode}F callback) {{"
        if callback.immediate:
            yield ('  static_assert(Packed<F>::kIsInline, "nothing would free this callback, so it '
                   'and its userdata may hold only two pointers");')
        yield "  const Packed<F> packed(std::move(callback));"
        yield f"  const auto call = []({c_parameters}void* userdata1, void* userdata2) {{"
        yield f"    {returns}Packed<F>::Call(userdata1, userdata2{arguments});\n  }};"
        mode = "" if callback.immediate else "static_cast<WGPUCallbackMode>(callbackMode), "
        chain = "" if callback.bare else "nullptr, "
        yield f"  return {{{chain}{mode}call, packed.userdata[0], packed.userdata[1]}};\n}}\n"

    def callback_set_by(self, fields: list[Field]) -> list[Callback]:
        return [self.api.callbacks[field.type.name.removesuffix("CallbackInfo")]
                for field in fields if field.type.name.endswith("CallbackInfo")]

    def define_function(self, function: Function) -> Iterator[str]:
        opening = f"{_CALLABLE}\n" if _takes_callable(function) else "inline "
        yield f"{opening}{self.signature(function)} {{"
        yield from self.body(function)
        if _bare_callback(function) and function.parameters[0].type.optional:
            name = upper_first(function.name)
            yield f"inline void {name}(std::nullptr_t) {{ wgpu{name}(nullptr, nullptr, nullptr); }}"

    # ---- Objects ----

    def declare_object(self, name: str, methods: list[Function]) -> Iterator[str]:
        yield f"class {name} : public ObjectBase<{name}, WGPU{name}> {{\n public:"
        yield "  using ObjectBase::ObjectBase;"
        yield f"  {name}& operator=(std::nullptr_t) {{ return *this = {name}(); }}"
        for method in methods:
            if callbacks := self.callback_set_by(method.parameters):
                yield f"  {_CALLABLE}\n  {self.setter(callbacks[0])} const;"
            else:
                template = f"  {_CALLABLE}\n" * _takes_callable(method)
                yield f"{template}  {self.signature(method)} const;"
        if name == "Instance":
            yield "  WaitStatus WaitAny(Future future, uint64_t timeoutNS) const;"
        yield "\n private:\n  friend ObjectBase;"
        for verb in ("AddRef", "Release"):
            yield f"  static void WGPU{verb}(WGPU{name} handle) {{ wgpu{name}{verb}(handle); }}"
        yield "};\n"

    def define_methods(self, name: str, methods: list[Function]) -> Iterator[str]:
        for method in methods:
            if callbacks := self.callback_set_by(method.parameters):
                info = f"detail::{callbacks[0].name}Info({_BOUND})"
                yield f"{_CALLABLE}\n{self.setter(callbacks[0], name + '::')} const {{"
                yield f"  wgpu{name}{upper_first(method.name)}(Get(), {info});\n}}"
            else:
                opening = f"{_CALLABLE}\n" if _takes_callable(method) else "inline "
                yield f"{opening}{self.signature(method, name + '::', False)} const {{"
                yield from self.body(method, name)
        yield _WAIT_FOR_ONE if name == "Instance" else ""

    # ---- Structs ----

    def holds_anything(self, struct: Struct) -> bool:
        """Whether filling it in again must first free what it has."""
        return struct.owning or any(field.type.name in self.api.objects for field in struct.fields)

    def members(self, struct: Struct) -> list[tuple[str, str, str]]:
        """The type, name and default of each."""
        found = []
        for field in struct.fields:
            if field.type.count:
                found.append(("size_t", field.type.count, "0"))
            found.append((self.spell(field.type), field.name, self.default(field)))
        return found

    def extension(self, struct: Struct, link: str, pointer: str) -> Iterator[str]:
        """Its constructors. A struct with a base has no designated initialisers, but Init does."""
        members = self.members(struct)
        yield f"  struct Init {{\n    {pointer} nextInChain = nullptr;"
        yield from (f"    {type_} {name} = {default};" for type_, name, default in members)
        yield f"  }};\n  {struct.name}() : {link}{{nullptr, SType::{struct.name}}} {{}}"
        copies = "".join(f", {name}(init.{name})" for _, name, _ in members)
        yield (f"  {struct.name}(const Init& init) : "
               f"{link}{{init.nextInChain, SType::{struct.name}}}{copies} {{}}")

    def ownership(self, struct: Struct) -> Iterator[str]:
        name, members = struct.name, self.members(struct)
        if struct.owning:
            yield from [] if struct.extends else [f"  {name}() = default;"]
            yield f"  ~{name}() {{ Reset(); }}"
            typed = f" : {name}()" * bool(struct.extends)  # Only that constructor sets the sType.
            yield f"  {name}({name}&& other) noexcept{typed} {{ *this = std::move(other); }}"
            yield f"  {name}& operator=({name}&& other) noexcept {{"
            yield from (f"    std::swap({member}, other.{member});" for _, member, _ in members)
            yield "    return *this;\n  }"
        yield "  void Reset() {"
        if struct.owning:
            yield f"    wgpu{name}FreeMembers(*this);"
        yield from (f"    {member} = {default};" for _, member, default in members)
        yield "  }"

    def setter_in_struct(self, callback: Callback, member: str) -> Iterator[str]:
        mode = "" if callback.immediate else "callbackMode, "
        yield f"  {_CALLABLE}\n  {self.setter(callback)} {{"
        yield f"    {member} = detail::{callback.name}Info({mode}{_BOUND});\n  }}"

    def struct(self, struct: Struct) -> Iterator[str]:
        name, is_output = struct.name, struct.name in self.outputs
        link = "ChainedStructOut" if is_output else "ChainedStruct"
        pointer = f"{link}*" if is_output else f"{link} const*"
        is_twice_braced = name == _TWICE_BRACED
        base = f" : {link}" * bool(struct.extends)
        yield _TWICE_BRACED_HEAD if is_twice_braced else f"struct {name}{base} {{"
        if struct.extends:
            yield from self.extension(struct, link, pointer)
        if is_output and self.holds_anything(struct):
            yield from self.ownership(struct)
        for field in struct.fields:
            for callback in self.callback_set_by([field]):
                yield from self.setter_in_struct(callback, field.name)
        yield (f"  operator const WGPU{name}&() const noexcept "
               f"{{ return *reinterpret_cast<const WGPU{name}*>(this); }}\n")
        yield from ["  WGPU_DETAIL_ANONYMOUS struct {"] * is_twice_braced
        if struct.extensible:
            yield f"  {pointer} nextInChain = nullptr;"
        # Without this, a small first member would go into the padding of the base.
        aligned = "alignas(kFirstMemberAlignment) " if struct.extends else ""
        for type_, member, default in self.members(struct):
            if aligned:
                yield ("  static constexpr size_t kFirstMemberAlignment = "
                       f"detail::kLargerAlignment<{link}, {type_}>;")
            yield f"  {aligned}{type_} {member} = {default};"
            aligned = ""
        yield from ["  };"] * is_twice_braced
        yield f"}};\nstatic_assert(sizeof({name}) == sizeof(WGPU{name}));\n"


def header(api: Api, additions: str) -> Iterator[str]:
    """`additions` is the C header that declares what `api` has beyond the standard."""
    writer = _Writer(api)
    structs = [struct for struct in structs_in_order(api) if struct.name in api.structs]
    yield _OPENING.format(additions=additions)
    yield "namespace wgpu {\n"
    yield from (f"using {name} = WGPU{name};" for name in ["Proc", *api.pointers])
    yield ""
    yield from writer.values()
    yield from (f"class {name};" for name in api.objects)
    yield from (f"struct {struct.name};" for struct in structs if struct.name != _TWICE_BRACED)
    yield _TWICE_BRACED_DECLARATION
    yield from (writer.callback_type(each) for each in api.callbacks.values() if not each.bare)
    yield ""
    # A parameter's default needs the whole class, so such classes come first.
    optional = {field.type.name for function in api.entry_points() for field in function.parameters
                if field.type.optional}
    for name in sorted(api.objects, key=lambda each: each not in optional):
        yield from writer.declare_object(name, api.objects[name])

    yield "namespace detail {\n"
    for callback in api.callbacks.values():
        yield from writer.callback_info(callback)
    yield "}  // namespace detail\n"
    for struct in structs:
        yield from writer.struct(struct)
    yield from (f"using {name} = {struct};" for name, struct in api.aliases.items())
    yield _AFTER_STRUCTS
    for name, methods in api.objects.items():
        yield from writer.define_methods(name, methods)
    for function in api.functions:
        yield from writer.define_function(function)
    yield "\n}  // namespace wgpu\n\n#endif  // WEBGPU_CPP_H_"

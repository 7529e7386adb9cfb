"""Writes the JavaScript side of the Node binding: enums, WebIDL conversions and plain methods."""

from collections.abc import Iterator

from c_syntax import NOTICE, macro_case
from model import Api, Field, Function, is_skua, lower_first, upper_first
from webidl import Idl, Member, member_of

_PRIMITIVES = {
    "bool": "toBoolean",
    "OptionalBool": "toBoolean",
    "u16": "toClampedU16",
    "u32": "toU32",
    "u64": "toU64",
    "usize": "toU64",
    "i32": "toI32",
    "int": "toI32",
    "f32": "toFloat",
    "f64": "toDouble",
    "string": "toUsvString",
}
_CONSTANTS = {"UINT32_MAX": "0xffffffff", "UINT64_MAX": "memory.WHOLE", "SIZE_MAX": "memory.WHOLE",
              "NAN": "NaN"}


def opening(summary: str, *modules: str) -> str:
    """The start of a generated module that needs `modules`, given by their paths."""
    imports = "".join(f"const {path.split('/')[-1]} = require('{path}');\n" for path in modules)
    return f"// {NOTICE}\n// {summary}\n'use strict';\n\n{imports}"


def call_name(owner: str, function: Function) -> str:
    return lower_first(owner) + upper_first(function.name)


def _literal(entries: dict[str, int] | dict[str, list[str]]) -> str:
    return "{\n" + "".join(f"  {key!r}: {value!r},\n" for key, value in entries.items()) + "}"


def enums(idl: Idl) -> Iterator[str]:
    yield opening("Enums with their C numbers, and the namespaces of flags.", "../webidl")
    for name, enum in sorted(idl.enums.items()):
        tables = _literal(enum.values) + (f", {_literal(enum.features)}" if enum.features else "")
        yield f"exports.{name} = new webidl.Enumeration('GPU{name}', {tables});\n"
    for name in idl.numbers:
        yield f"exports.{name} = {_literal(idl.api.enums[name].entries)};\n"
    for name, flags in idl.namespaces.items():
        bits = {macro_case(bit): n for bit, n in idl.api.flags[flags].entries.items() if n}
        yield f"exports.GPU{name} = webidl.namespace('GPU{name}', {_literal(bits)});\n"
    names = "".join(f"  GPU{name}: exports.GPU{name},\n" for name in idl.namespaces)
    yield f"exports.namespaces = {{\n{names}}};\n"
    added = list(idl.dictionary("AdapterInfo").extensions.values())
    yield "/** The attributes that Skua adds to GPUAdapterInfo. @type {string[]} */"
    yield f"exports.adapterInfoAdditions = {added};\n"
    yield f"exports.kinds = {_literal({f'GPU{n}': i for i, n in enumerate(idl.objects())})};"


def _is_dictionary(idl: Idl, name: str) -> bool:
    return name in idl.api.structs or name in idl.dictionaries


def _converter(idl: Idl, name: str, home: str) -> str:
    """The function that converts to the type `name`. `home` is the prefix of converters.js."""
    if name in _PRIMITIVES or name in idl.api.flags:
        return f"webidl.{_PRIMITIVES.get(name, 'toU32')}"
    if name in idl.enums or name in idl.api.objects or _is_dictionary(idl, name):
        return f"{home}to{name}"
    return f"unions.to{name}"


def _conversion(idl: Idl, member: Member, value: str, what: str, home: str = "") -> str:
    convert = _converter(idl, member.type, home)
    if member.sequence:
        outer = "toNullableSequence" if member.nullable else "toSequence"
        return f"webidl.{outer}({value}, '{what}', device, {convert})"
    call = f"{convert}({value}, '{what}', device)"
    return f"webidl.isAbsent({value}) ? undefined : {call}" if member.nullable else call


def _list_form(idl: Idl, name: str, shortest: int) -> Iterator[str]:
    members = idl.members(name)
    convert = _converter(idl, members[0].type, "")
    yield f"  const list = webidl.toList(value, what, {convert}, {shortest}, {len(members)});"
    items = ", ".join(f"{member.name}: list[{i}]" for i, member in enumerate(members))
    yield f"  if (list) return {{ {items} }};"


def _dictionary(idl: Idl, name: str) -> Iterator[str]:
    rules = idl.dictionary(name)
    yield f"/** @type {{webidl.Converter}} */\nfunction to{name}(value, what, device) {{"
    if rules.shortest_list is not None:
        yield from _list_form(idl, name, rules.shortest_list)
    yield "  const from = webidl.toDictionary(value, what);\n  let v;\n  return {"
    # WebIDL reads inherited members first, and each dictionary's own in alphabetical order.
    order = sorted(
        idl.members(name), key=lambda m: (m.name != "label", m.name not in rules.inherited, m.name)
    )
    for member in order:
        what = f"GPU{name}.{member.name}"
        absent = "undefined"
        if member.name in rules.required:
            absent = f"webidl.missing('{what}')"
        elif member.default:
            absent = _conversion(idl, member, f"'{member.default}'", what)
        present = _conversion(idl, member, "v", what)
        yield f"    {member.name}: (v = from.{member.name}) === undefined ? {absent} : {present},"
    yield "  };\n}\n"


def _dictionaries(idl: Idl) -> list[str]:
    """The dictionaries that parameters can hold, at any depth."""
    found: set[str] = set()
    names = [p.type.name for _, f in idl.c_functions() for p in idl.inputs_of(f)]
    while names:
        name = names.pop()
        if name not in found and _is_dictionary(idl, name):
            found.add(name)
            names += [member.type for member in idl.members(name)]
    return sorted(found - {"Limits"})  # A record in JavaScript.


def converters(idl: Idl) -> Iterator[str]:
    summary = "WebIDL's conversions. An absent member stays undefined, for C's default to apply."
    yield opening(summary, "../objects", "../unions", "../webidl", "./enums")
    objects = [name for name in idl.objects() if name != "Instance"]
    yield from (f"const to{name} = objects.converter('GPU{name}');" for name in objects)
    yield from (f"const to{name} = enums.{name}.convert;" for name in sorted(idl.enums))
    yield ""
    for name in _dictionaries(idl):
        yield from _dictionary(idl, name)
    yield "module.exports = {"
    yield from (f"  to{name}," for name in sorted([*objects, *idl.enums, *_dictionaries(idl)]))
    yield "};"


def default_of(api: Api, c_field: Field) -> str:
    """The default that the C table gives a number, an enum or flags, as the addon takes it."""
    default = c_field.default
    if values := (api.enums | api.flags).get(c_field.type.name):
        return str(values.entries.get(default or "Undefined", 0))
    value = api.constants.get(default, default or "0")
    return _CONSTANTS.get(value, value)


def _argument(idl: Idl, method: Function, parameter: Field, what: str) -> str:
    member = member_of(parameter)
    # An absent descriptor of the standard's is an empty dictionary, and one of Skua's is null.
    if parameter.type.optional and (parameter.type.name in idl.api.objects or is_skua(method.name)):
        member = Member(member.name, member.type, nullable=True)
    value = _conversion(idl, member, member.name, f"{what}: {member.name}", "converters.")
    is_absent = f"{member.name} === undefined"
    if is_skua(method.name):
        default = default_of(idl.api, parameter) if parameter.default else ""
        if default == "memory.WHOLE":  # A result gives this value as Infinity.
            is_absent += f" || {member.name} === Infinity"
    else:
        default = idl.defaults.get(member.name, "").replace("WHOLE", "memory.WHOLE")
    return f"{is_absent} ? {default} : {value}" if default else value


def _call(idl: Idl, method: Function, call: str, what: str) -> str:
    """The last statement of a method."""
    result = method.result.name if method.result else ""
    if result in idl.api.objects:
        return f"return objects.wrap('GPU{result}', {call}, device, descriptor.label);"
    if result == "Status":
        call = f"webidl.orOperationError({call}, '{what}')"
    has_value = idl.output_of(method) or result not in ("", "Status")
    return f"return {call};" if has_value else f"{call};"


def _method(idl: Idl, owner: str, method: Function) -> Iterator[str]:
    what = f"GPU{owner}.{method.name}"
    inputs = idl.inputs_of(method)
    names = [parameter.name for parameter in inputs]
    optional = [parameter.name for parameter in idl.optional_inputs_of(method)]
    heads = [f"{name} = undefined" if name in optional else name for name in names]
    if names:
        yield f"  /** {' '.join(f'@param {{any}} {name}' for name in names)} */"
    yield f"  {method.name}({', '.join(heads)}) {{"
    yield f"    const self = objects.recordOf(this, 'GPU{owner}');"
    if len(names) > len(optional):
        count = len(names) - len(optional)
        yield f"    webidl.requireArguments(arguments.length, {count}, '{what}');"
    if names:
        yield "    const device = self.device;"
    yield from (f"    {p.name} = {_argument(idl, method, p, what)};" for p in inputs)
    call = f"calls.{call_name(owner, method)}({', '.join(['self', *names])})"
    yield f"    {_call(idl, method, call, what)}\n  }},"


def _attribute(idl: Idl, owner: str, name: str, getter: Function) -> str:
    value = f"calls.{call_name(owner, getter)}(objects.recordOf(this, 'GPU{owner}'))"
    if getter.result and getter.result.name in idl.enums:
        value = f"enums.{getter.result.name}.nameOf({value})"
    return f"  get {name}() {{\n    return {value};\n  }},"


def _label(owner: str) -> Iterator[str]:
    yield f"  get label() {{\n    return objects.recordOf(this, 'GPU{owner}').label;\n  }},"
    yield f"  set label(value) {{\n    const self = objects.recordOf(this, 'GPU{owner}');"
    yield f"    self.label = webidl.toUsvString(value, 'GPU{owner}.label');"
    yield f"    calls.{lower_first(owner)}SetLabel(self, self.label);\n  }},"


def members(idl: Idl) -> Iterator[str]:
    summary = "The members of each interface that only convert their arguments and call C."
    yield opening(
        summary, "../memory", "../objects", "../webidl", "./calls", "./converters", "./enums"
    )
    for owner in idl.objects():
        if owner == "Instance":
            continue
        yield f"exports.GPU{owner} = {{"
        if any(method.name == "setLabel" for method in idl.api.objects[owner]):
            yield from _label(owner)
        if interface := idl.interfaces.get(owner):
            yield from (_attribute(idl, owner, *each) for each in interface.attributes.items())
            for method in interface.methods:
                yield from _method(idl, owner, method)
        yield "};\n"

"""Gives the additions of skua.api their JavaScript form, which needs no line in webidl.api."""

from blocks import TableError
from model import Field, Function, Passing, is_skua, lower_first
from webidl import NUMBERS, Dictionary, Idl, Interface, Member, kebab_case, regular_enum


def _add_values(idl: Idl) -> None:
    api = idl.api
    for name, enum in idl.enums.items():
        entries = api.enums[name].entries
        enum.values |= {kebab_case(entry): number for entry, number in entries.items()
                        if is_skua(entry) and number not in enum.values.values()}
    used = idl.input_types() | idl.output_types()
    idl.enums |= {name: regular_enum(api, name) for name in api.enums
                  if is_skua(name) and name in used and name not in idl.enums}
    idl.namespaces |= {name: name for name in api.flags if is_skua(name) and name in used}


def _add_structs(idl: Idl) -> None:
    for struct in idl.api.structs.values():
        if not is_skua(struct.name):
            continue
        objects = [each.name for each in struct.fields if each.type.name in idl.api.objects
                   and each.type.passing is Passing.VALUE and not each.type.optional]
        idl.dictionaries.setdefault(struct.name, Dictionary(required=objects))
        member = lower_first(struct.name)
        for base in struct.extends:
            rules = idl.dictionaries.setdefault(base, Dictionary())
            if base == "Limits":  # JavaScript has all limits side by side.
                rules.chains.setdefault(struct.name, "")
            elif member not in rules.omit and struct.name not in rules.chains:
                rules.own[member] = Member(member, struct.name)
                rules.extensions[struct.name] = member


def _add_methods(idl: Idl) -> None:
    for name in idl.objects():
        if name == "Instance":  # JavaScript has promises in place of its futures and events.
            continue
        interface = idl.interfaces.setdefault(name, Interface())
        listed = interface.methods + interface.calls + interface.omit
        interface.methods += [method for method in idl.api.objects[name]
                              if is_skua(method.name) and method not in listed]


def _is_convertible(idl: Idl, each: Field) -> bool:
    name = each.type.name
    known = [*NUMBERS, "bool", "string", *idl.enums, *idl.api.flags, *idl.api.structs]
    if each.type.passing is Passing.MUTABLE or each.type.passing is Passing.POINTER:
        return name in idl.api.structs
    return name in known or name in idl.objects()


def _check_method(idl: Idl, method: Function) -> None:
    result = method.result.name if method.result else ""
    plain = ["", "Status"] + [*NUMBERS, "bool", *idl.enums] * (not idl.output_of(method))
    inputs = idl.inputs_of(method)
    if (method.callback or result not in plain
            or not all(_is_convertible(idl, each) for each in inputs)
            or any(each.type.passing is Passing.MUTABLE for each in inputs)):
        raise TableError(f"{method.owner}.{method.name} has no plain form in JavaScript: list it "
                         "under `calls` or `omit` in webidl.api")


def _check(idl: Idl) -> None:
    for interface in idl.interfaces.values():
        for method in interface.methods:
            if is_skua(method.name):
                _check_method(idl, method)
    for name in filter(is_skua, idl.input_types() & set(idl.api.structs)):
        rules = idl.dictionary(name)
        for each in idl.api.structs[name].fields:
            if each.name not in [*rules.own, *rules.omit] and not _is_convertible(idl, each):
                raise TableError(f"{name}.{each.name} has no plain form in JavaScript: give it a "
                                 "type or `omit` it in webidl.api")


def add(idl: Idl) -> Idl:
    _add_structs(idl)
    _add_methods(idl)
    _add_values(idl)
    _check(idl)
    return idl

"""Describes what a set of headers promises to a program, and compares two such descriptions.

A description is a dictionary of facts, such as {"WGPUExtent3D::height": "unsigned int at byte 4"}.
Clang's parser gives the declarations, with typedefs resolved, so that only a change of meaning
changes a fact. The values of constants and of _INIT macros are printed by a generated program.
"""

import re
import subprocess
import tempfile
from pathlib import Path

from clang.cindex import (AccessSpecifier, AvailabilityKind, CursorKind, Diagnostic, Index,
                          TranslationUnit)

RECORDS = {CursorKind.STRUCT_DECL, CursorKind.UNION_DECL, CursorKind.CLASS_DECL,
           CursorKind.CLASS_TEMPLATE}
FUNCTIONS = {CursorKind.FUNCTION_DECL, CursorKind.FUNCTION_TEMPLATE, CursorKind.CXX_METHOD,
             CursorKind.CONSTRUCTOR, CursorKind.CONVERSION_FUNCTION}
ALIASES = {CursorKind.TYPEDEF_DECL, CursorKind.TYPE_ALIAS_DECL}
# Include guards, and the macros that the headers keep for themselves.
PRIVATE_MACRO = re.compile(r"WGPU_DETAIL_\w+|\w+_")

PRINTER = """
#include <cxxabi.h>
#include <stdio.h>
#include <string.h>
#include <typeinfo>

void print(const char* name, const std::type_info& type, const void* value, size_t size) {
  printf("%s\\t%s with the bits 0x", name, abi::__cxa_demangle(type.name(), 0, 0, 0));
  while (size-- > 0) printf("%02x", static_cast<const unsigned char*>(value)[size]);
  printf("\\n");
}

template <typename T>
void print(const char* name, const T& value) {
  print(name, typeid(T), &value, sizeof value);
}
"""


class HeaderError(Exception):
    pass


def type_text(type_):
    # Clang names a type that has no name by its place in the header.
    return re.sub(r"\((?:unnamed|anonymous)[^)]*\)", "(unnamed)", type_.get_canonical().spelling)


def children(cursor, kind):
    return [child for child in cursor.get_children() if child.kind == kind]


def is_public(cursor):
    return cursor.access_specifier not in (AccessSpecifier.PRIVATE, AccessSpecifier.PROTECTED)


def own_fields(record):
    """The fields that a struct declares, with those of an anonymous struct inside it."""
    for child in record.get_children():
        if child.kind == CursorKind.FIELD_DECL:
            yield child
        elif child.kind == CursorKind.STRUCT_DECL and child.is_anonymous():
            yield from own_fields(child)


def fields_of(record):
    """The fields of a struct, after those of its bases."""
    inherited = [field for base in children(record, CursorKind.CXX_BASE_SPECIFIER)
                 for field in fields_of(base.type.get_canonical().get_declaration())]
    return inherited + list(own_fields(record))


def member_paths(record):
    """Paths such as ".size.width", down to the members that are not themselves structs."""
    for field in fields_of(record):
        inner = field.type.get_canonical().get_declaration()
        if inner.kind == CursorKind.STRUCT_DECL:
            yield from (f".{field.spelling}{path}" for path in member_paths(inner))
        else:
            yield f".{field.spelling}"


class Reader:
    """Collects the facts of declarations, and the statements that print the remaining facts."""

    def __init__(self):
        self.facts = {}
        self.statements = []
        self.initialisers = []
        self.c_structs = {}

    def read(self, cursor, scope=""):
        name = scope + cursor.spelling
        if cursor.kind in RECORDS and cursor.type.get_num_template_arguments() > 0:
            name = type_text(cursor.type)  # It is a specialisation.
        if not is_public(cursor):
            return
        if cursor.kind == CursorKind.MACRO_DEFINITION:
            self.read_macro(cursor, name)
        elif cursor.kind == CursorKind.UNEXPOSED_DECL:  # This is extern "C" { ... }.
            self.read_children(cursor, scope)
        elif cursor.kind == CursorKind.NAMESPACE and cursor.spelling != "detail":
            self.read_children(cursor, f"{name}::")
        elif cursor.kind in RECORDS and cursor.is_definition():
            self.read_record(cursor, name if cursor.spelling else f"{scope}(unnamed)")
        elif cursor.kind == CursorKind.ENUM_DECL:
            self.read_enum(cursor, name)
        elif cursor.kind in FUNCTIONS and cursor == cursor.canonical:
            self.read_function(cursor, name)
        elif cursor.kind == CursorKind.FRIEND_DECL:  # An operator may be declared only there.
            for function in cursor.get_children():
                if function.kind in FUNCTIONS:
                    self.read_function(function, scope + function.spelling)
        elif cursor.kind == CursorKind.USING_DECLARATION:  # Such as inherited constructors.
            self.facts[f"the using-declaration of {name}"] = "declared"
        elif cursor.kind in ALIASES:
            self.facts[f"the type {name}"] = type_text(cursor.underlying_typedef_type)
        elif cursor.kind == CursorKind.VAR_DECL and cursor == cursor.canonical:
            if cursor.semantic_parent.kind == CursorKind.CLASS_TEMPLATE:
                self.facts[name] = type_text(cursor.type)
            else:
                self.print(name, name)

    def read_children(self, cursor, scope):
        for child in cursor.get_children():
            self.read(child, scope)

    def read_macro(self, cursor, name):
        if PRIVATE_MACRO.fullmatch(name):
            return
        self.facts[f"the macro {name}"] = "defined"
        body = [token.spelling for token in cursor.get_tokens()][1:]
        if name.startswith("WGPU") and name.endswith("_INIT"):
            # In standard C only braces can start a static object or follow a cast, and only an
            # expression can be an argument.
            self.facts[f"the macro {name}"] = "braces" if body[0] == "{" else "an expression"
            self.initialisers.append(name)
        elif name.startswith("WGPU") and body and ";" not in body:  # It is a value.
            self.print(name, name)

    def read_record(self, cursor, name):
        # A new member breaks old programs even if it fits in padding, which they leave undefined.
        fields = list(filter(is_public, own_fields(cursor)))
        bases = children(cursor, CursorKind.CXX_BASE_SPECIFIER)
        members = [type_text(base.type) for base in filter(is_public, bases)]
        members += [field.spelling for field in fields]
        self.facts[f"the members of {name}"] = ", ".join(members) or "none"
        if (size := cursor.type.get_size()) > 0:  # A template has no size.
            self.facts[f"the size of {name}"] = f"{size}, aligned to {cursor.type.get_align()}"
        for field in fields:
            place = f" at byte {cursor.type.get_offset(field.spelling) // 8}" if size > 0 else ""
            self.facts[f"{name}::{field.spelling}"] = type_text(field.type) + place
        self.read_children(cursor, f"{name}::")

        if cursor.kind == CursorKind.STRUCT_DECL and re.fullmatch(r"WGPU\w+", name):
            self.c_structs[name.upper()] = cursor
        elif cursor.kind == CursorKind.STRUCT_DECL and re.fullmatch(r"wgpu::\w+", name):
            self.print_members(f"{name}{{}}", cursor, f"*new {name}{{}}")

    def read_enum(self, cursor, name):
        self.facts[f"the size of {name}"] = str(cursor.type.get_size())
        for value in children(cursor, CursorKind.ENUM_CONSTANT_DECL):
            scope = f"{name}::" if cursor.is_scoped_enum() else ""
            self.facts[scope + value.spelling] = f"{value.enum_value:#x} of {name}"

    def read_function(self, cursor, name):
        if cursor.availability == AvailabilityKind.NOT_AVAILABLE:  # It is "= delete".
            return
        signature = type_text(cursor.type)
        if cursor.mangled_name == name:
            self.facts[f"{name}()"] = signature
            return
        # C++ has overloads, so there the signature is part of the name.
        name = f"{name} as {signature.removesuffix(' noexcept')}"
        if signature.endswith(" noexcept"):  # A function may gain this promise, and not lose it.
            self.facts[f"the noexcept of {name}"] = "promised"
        self.facts[name] = "static" if cursor.is_static_method() else "declared"
        converts = cursor.kind in (CursorKind.CONSTRUCTOR, CursorKind.CONVERSION_FUNCTION)
        if converts and "explicit" not in (token.spelling for token in cursor.get_tokens()):
            self.facts[f"the implicit use of {name}"] = "allowed"
        for index, parameter in enumerate(children(cursor, CursorKind.PARM_DECL)):
            text = "".join(token.spelling for token in parameter.get_tokens())
            if default := text.partition("=")[2]:
                self.facts[f"the default of argument {index + 1} of {name}"] = default

    def read_initialisers(self):
        """An _INIT macro may come before its struct, so this follows the last declaration."""
        for macro in self.initialisers:
            record = self.c_structs.get(macro.removesuffix("_INIT").replace("_", ""))
            if record is None:
                raise HeaderError(f"no struct has the name of {macro}")
            self.statements.append(f"{{ const {record.spelling} start = {macro};")
            self.print_members(macro, record, "start")
            self.statements.append("}")

    def print(self, name, expression):
        self.statements.append(f'print("{name}", {expression});')

    def print_members(self, name, record, expression):
        self.statements.append(f"{{ const auto& value = {expression};")
        for path in member_paths(record):
            self.print(name + path, "value" + path)
        self.statements.append("}")


def run_printer(source, flags):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "print_values")
        # With exceptions, the program would call the library to release half-made structs.
        compiled = subprocess.run(
            ["clang++-14", *flags, "-w", "-fno-exceptions", "-x", "c++", "-", "-o", program],
            input=source, text=True, capture_output=True, check=False)
        if compiled.returncode != 0:
            raise HeaderError(compiled.stderr)
        return subprocess.run([program], text=True, capture_output=True, check=True).stdout


def describe(include_folder, headers):
    """The facts of `headers`, and of all else that they include from the folder."""
    source = "".join(f"#include <{header}>\n" for header in headers)
    flags = ["-std=c++20", f"-I{include_folder}"]
    unit = Index.create().parse("headers.cpp", flags, [("headers.cpp", source)],
                                TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD)
    if errors := [str(each) for each in unit.diagnostics if each.severity >= Diagnostic.Error]:
        raise HeaderError("\n".join(errors))

    reader = Reader()
    for cursor in unit.cursor.get_children():
        if cursor.location.file and cursor.location.file.name.startswith(f"{include_folder}/"):
            reader.read(cursor)
    reader.read_initialisers()
    main = "\n".join(["int main() {", *reader.statements, "}"])
    printed = run_printer(source + PRINTER + main, flags)
    return reader.facts | dict(line.split("\t") for line in printed.splitlines())


def c_functions(facts):
    return [name.removesuffix("()") for name in facts if re.fullmatch(r"\w+\(\)", name)]


def changes(old, new):
    """A sentence for each old fact that no longer holds. New facts are allowed."""
    return [f"{name} was '{fact}', and is " + (f"'{new[name]}'" if name in new else "gone")
            for name, fact in old.items() if new.get(name) != fact]

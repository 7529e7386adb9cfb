#!/usr/bin/env python3
"""Checks that code in src/ cannot overlook a new value of one of its own enumerations.

A switch over such an enumeration may have no `default`, so that the compiler reports a missing
case. The WGSL compiler's enumerators also may not be compared by order, computed with or made from
a number. This reads text and knows no types, so it misses a comparison of two variables.
Enumerations of Vulkan, SPIR-V and the C API are exempt: values come from outside.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\[^']+|\\'|[^'\\\n])'""",
    re.DOTALL)
ENUM = re.compile(r"\benum\s+(?:class\s+)?(\w+)\s*(?::[\w:\s]+)?\{([^}]*)\}")
SWITCH_PART = re.compile(
    r"\bswitch\s*\(|[{}]|\bcase\s+(?P<label>\w+(?:::\w+)*)\s*:|(?P<default>\bdefault\s*:)")
# With clang-format, only a comparison has a space on both sides of its sign.
SIGN = r"\s(?:[<>]=?|<=>)\s"
NAME = r"(?:\w+::)*?(?:(?P<enum>\w+)::)?(?P<value>\w+)\b(?!::)"
NAMED_OPERANDS = [
    re.compile(rf"{SIGN}\s*{NAME}"),
    re.compile(rf"\b{NAME}\s*{SIGN}"),
    re.compile(rf"\b(?:static_cast<[\w:]+>|u?int\w*|size_t)[({{]{NAME}[)}}]"),
]
# Only the tables themselves may compare the numbers of enumerators, or step from one to the next.
NUMBER_OPERAND = re.compile(
    rf"\bnumberOf\([^()]*\)\s*(?:{SIGN}|\s[-+]\s)|(?:{SIGN}|\s-\s)\s*numberOf\(")
CAST = re.compile(r"static_cast<(?:\w+::)*(\w+)>")
USING_ENUM = re.compile(r"\busing\s+enum\s+(?:\w+::)*(\w+)")


@dataclass
class Switch:
    depth: int  # Of the braces around it.
    is_over_own_enum: bool = False
    default: int | None = None  # The offset of that label.


def code_of(file: Path) -> str:
    """The file's text without comments and literals, in the same lines."""
    text = file.read_text(encoding="utf-8")
    return COMMENT_OR_LITERAL.sub(lambda match: "\n" * match[0].count("\n"), text)


def enums_in(code: str) -> Iterator[tuple[str, str]]:
    """Each enumeration's name with each of its enumerators."""
    for name, body in ENUM.findall(code):
        for enumerator in re.findall(r"(?:^|,)\s*(\w+)", body):
            yield name, enumerator


def defaults_in(code: str, enumerators: set[str]) -> Iterator[int]:
    depth = 0
    switches: list[Switch] = []
    for part in SWITCH_PART.finditer(code):
        if part[0] == "{":
            depth += 1
        elif part[0] == "}":
            depth -= 1
            if switches and switches[-1].depth == depth:
                ended = switches.pop()
                if ended.is_over_own_enum and ended.default is not None:
                    yield ended.default
        elif part[0].startswith("switch"):
            switches.append(Switch(depth))
        elif switches and part["default"]:
            switches[-1].default = part.start()
        elif switches and not part["label"].startswith(("spv::", "std::")):
            switches[-1].is_over_own_enum |= part["label"].split("::")[-1] in enumerators


def uses_of_order(code: str, values: set[tuple[str, str]]) -> Iterator[int]:
    opened = USING_ENUM.findall(code)
    for pattern in NAMED_OPERANDS:
        for match in pattern.finditer(code):
            enums = [match["enum"]] if match["enum"] else opened
            if any((enum, match["value"]) in values for enum in enums):
                yield match.start("value")
    names = {name for name, _ in values}
    yield from (match.start() for match in CAST.finditer(code) if match[1] in names)


def main() -> int:
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "src"
    codes = {file: code_of(file) for file in sorted(source.glob("*/**/*"))
             if file.suffix in (".h", ".cpp", ".inc")}
    compiler = [file for file in codes if file.is_relative_to(source / "wgsl")]
    enumerators = {value for code in codes.values() for _, value in enums_in(code)}
    compiler_values = {value for file in compiler for value in enums_in(codes[file])}

    faults = []
    for file, code in codes.items():
        found = [(offset, "list the remaining cases in place of this default")
                 for offset in defaults_in(code, enumerators)]
        if file in compiler:
            found += [(offset, "this depends on the order of an enumeration; give it a row")
                      for offset in uses_of_order(code, compiler_values)]
        if file in compiler and file.name != "enum_table.h":
            found += [(match.end(), "the number of an enumerator is only an index or a key")
                      for match in NUMBER_OPERAND.finditer(code)]
        for offset, advice in found:
            line = code.count("\n", 0, offset) + 1
            faults.append(f"{file}:{line}: {advice}")
    print("\n".join(faults) or f"{len(codes)} files keep to the rules for enumerations")
    return 1 if faults or not codes else 0


if __name__ == "__main__":
    sys.exit(main())

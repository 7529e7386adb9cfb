"""Writes the library's own views of the table: enums, chains and the list of functions."""

from collections.abc import Iterator
from itertools import groupby

from c_syntax import CPP_NOTICE
from model import Api, Values, lower_first


def _bits(flags: Values) -> dict[str, int]:
    return {name: value for name, value in flags.entries.items() if value.bit_count() == 1}


def enums_header(api: Api) -> Iterator[str]:
    yield CPP_NOTICE
    yield "// Names and range checks for the enums and flags of webgpu.h and skua.h."
    yield "#pragma once\n\n#include <skua/skua.h>\n"
    yield "#include <string>\n#include <string_view>\n"
    yield "// toText() is the name after the underscore, or else what foreignName() gives."
    yield "// isKnown() accepts Undefined."
    yield "// They share the enums' namespace, so that argument-dependent lookup finds them."
    yield "// format() needs apiTypeOf() to spell a value: see base/spelling.h."
    for name in api.enums:
        yield f"std::string_view toText(WGPU{name} value);"
        yield f'constexpr const char* apiTypeOf(WGPU{name}) {{ return "WGPU{name}"; }}'
        yield f"bool isKnown(WGPU{name} value);"
    yield '\nnamespace skua {\n'
    yield '// Every bit of each flag type, and its text: "CopySrc|Uniform", or "None".'
    for name, flags in api.flags.items():
        yield f"inline constexpr WGPU{name} kAll{name} = {sum(_bits(flags).values()):#x};"
        yield f"std::string {lower_first(name)}Text(WGPU{name} flags);"
    yield "\n}  // namespace skua"


_HELPERS = """\
#include "base/enums.h"

#include <cstdio>
#include <initializer_list>

#include "base/foreign_names.h"
#include "base/spelling.h"

namespace {

struct Bit {
  WGPUFlags mask;
  const char* name;
};

// Bits that have no name follow the others, as one number.
std::string flagsText(const char* type, WGPUFlags flags, std::initializer_list<Bit> bits) {
  std::string text;
  for (const Bit& bit : bits) {
    if (flags & bit.mask) text.append("|").append(skua::spelled(type, bit.name));
    flags &= ~bit.mask;
  }
  if (flags != 0) {
    char rest[24];
    std::snprintf(rest, sizeof rest, "|0x%llx", static_cast<unsigned long long>(flags));
    text += rest;
  }
  return text.empty() ? std::string(skua::spelled(type, "None")) : text.substr(1);
}

}  // namespace
"""


def enums_source(api: Api) -> Iterator[str]:
    yield CPP_NOTICE
    yield _HELPERS
    for name, enum in api.enums.items():
        yield f"std::string_view toText(WGPU{name} value) {{\n  switch (+value) {{"
        yield from (f'    case WGPU{name}_{entry}: return "{entry}";' for entry in enum.entries)
        yield f'    default: return skua::foreignName("{name}", value);\n  }}\n}}\n'
        yield f"bool isKnown(WGPU{name} value) {{\n  switch (+value) {{"
        yield from (f"    case WGPU{name}_{entry}:" for entry in enum.entries)
        yield "      return true;\n    default: return false;\n  }\n}\n"
    yield "namespace skua {\n"
    for name, flags in api.flags.items():
        yield f"std::string {lower_first(name)}Text(WGPU{name} flags) {{"
        yield f'  return flagsText("WGPU{name}", flags, {{'
        yield from (f'    {{WGPU{name}_{bit}, "{bit}"}},' for bit in _bits(flags))
        yield "  });\n}\n"
    yield "}  // namespace skua"


_CHAIN_TABLE = """\
// Which structs belong in which chain. base/chain.h is the way to use this.
#pragma once

#include <skua/skua.h>

#include <array>

namespace skua {

// The sType of an extension struct. Any other type has none.
template <typename Extension>
inline constexpr std::nullptr_t kSTypeOf = nullptr;

// The sTypes of the structs that extend `Base`.
template <typename Base>
inline constexpr std::array<WGPUSType, 0> kExtensionsOf = {};
"""


def chain_table(api: Api) -> Iterator[str]:
    extensions = [struct.name for struct in api.structs.values() if struct.extends]
    bases = {name: found for name in api.structs if (found := api.extensions_of(name))}
    yield CPP_NOTICE
    yield _CHAIN_TABLE
    for name in extensions:
        yield f"template <> inline constexpr WGPUSType kSTypeOf<WGPU{name}> = WGPUSType_{name};"
    yield ""
    for name, structs in bases.items():
        array = f"std::array<WGPUSType, {len(structs)}>"
        yield f"template <> inline constexpr {array} kExtensionsOf<WGPU{name}> = {{"
        yield from (f"  WGPUSType_{struct.name}," for struct in structs)
        yield "};"
    yield "\n// The most structs that extend any one struct."
    yield f"inline constexpr size_t kMostExtensions = {max(map(len, bases.values()))};\n"
    yield "// Has room for any extension struct.\nunion AnyExtension {\n  WGPUChainedStruct chain;"
    yield from (f"  WGPU{name} {lower_first(name)};" for name in extensions)
    yield "};\n\n// For an unknown sType, this is the size of the link alone."
    yield "constexpr size_t sizeOfExtension(WGPUSType type) {\n  switch (+type) {"
    yield from (f"    case WGPUSType_{name}: return sizeof(WGPU{name});" for name in extensions)
    yield "    default: return sizeof(WGPUChainedStruct);\n  }\n}\n\n}  // namespace skua"


# The enums by which the library indexes arrays.
_INDEXED = ("FeatureName", "SkuaObjectType", "TextureFormat", "VertexFormat")

_INDEX_OPENING = """\
// The enums by which the library indexes arrays. Their values have gaps, since each extension has a
// block of its own. kEvery... lists the entries but Undefined, in increasing order. indexOf() gives
// an entry's place in that list, and for any other value the size of the list.
#pragma once

#include <skua/skua.h>

#include <array>

namespace skua {
"""


def _index(enum: Values) -> Iterator[str]:
    entries = sorted((n, entry) for entry, n in enum.entries.items() if entry != "Undefined")
    yield f"inline constexpr std::array<WGPU{enum.name}, {len(entries)}> kEvery{enum.name} = {{"
    yield from (f"  WGPU{enum.name}_{entry}," for _, entry in entries)
    yield f"}};\n\nconstexpr uint32_t indexOf(WGPU{enum.name} value) {{"
    yield "  const auto number = static_cast<uint32_t>(value);"
    # In a run of consecutive numbers, each is the same distance from its place.
    for _, group in groupby(enumerate(entries), lambda each: each[1][0] - each[0]):
        run = list(group)
        place, (first, _) = run[0]
        yield f"  if (number - {first:#x}U < {len(run)}) return number - {first:#x}U + {place};"
    yield f"  return {len(entries)};\n}}\n"


def enum_index(api: Api) -> Iterator[str]:
    yield f"{CPP_NOTICE}\n{_INDEX_OPENING}"
    for name in _INDEXED:
        yield from _index(api.enums[name])
    yield "}  // namespace skua"


def procs(api: Api) -> Iterator[str]:
    yield CPP_NOTICE
    yield "// Every exported function, in strcmp order. Define SKUA_PROC before including this."
    yield from (f"SKUA_PROC(wgpu{name})" for name in sorted(f.name for f in api.entry_points()))

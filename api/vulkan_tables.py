"""Writes what follows from the rows of features: what is asked of a driver, and what it offers."""

import re
from collections.abc import Iterator

from blocks import TableError
from c_syntax import CPP_NOTICE, macro_case
from model import Api, DriverPart, Feature, lower_first, upper_first

_DRIVER_OPENING = """\
// The Vulkan extensions, feature bits and properties that the rows of the API table name.
#pragma once

#include "vulkan/functions.h"

namespace skua::vk {

// Which feature bits the driver has, and which of the extensions that have no bits. A Device
// enables each one that is true."""

_DRIVER_ROWS = """\
};

struct DriverExtension {
  const char* name;
  const char* after;  // An extension of the instance or the device that it depends on, or null.
  bool Capabilities::*capability;  // Null if its feature bits stand for it.
  bool isRequired;
};

struct DriverBit {
  const char* name;
  bool Capabilities::*capability;
  bool isRequired;
};

// An extension comes after the one that it depends on.
inline constexpr DriverExtension kDriverExtensions[] = {"""


def _parts(api: Api) -> list[DriverPart]:
    rows = [api.driver, *api.features.values()]
    return [part for row in rows for part in row.needs + row.uses + row.reads]


def _capabilities(part: DriverPart) -> tuple[str, ...]:
    """The members of Capabilities that say whether a driver has a part that is needed or used."""
    words = part.extension.split("_")[2:]
    return part.bits or (lower_first("".join(map(upper_first, words))),)


def _member(struct: str) -> str:
    """The name of a struct in DriverFeatures or DriverProperties."""
    stem = re.sub(r"(Features|Properties)[A-Z]*$", "", struct)
    return re.sub(r"^vulkan", "v", lower_first(stem)) or "core.features"


def _s_type(struct: str) -> str:
    words = re.sub(r"VULKAN_1(\d)", r"VULKAN_1_\1", macro_case(struct))
    words = re.sub(r"(INT|FLOAT)_(8|16|32|64)", r"\1\2", words)
    return "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_" + re.sub(r"(?<=\d)(?=[A-Z]{2})", "_", words)


def _text(name: str) -> str:
    return f'"{name}"' if name else "nullptr"


def _bits(api: Api) -> dict[str, str]:
    """The struct of each bit."""
    structs: dict[str, str] = {}
    for part in _parts(api):
        for bit in part.bits:
            if structs.setdefault(bit, part.struct) != part.struct:
                raise TableError(f"the bit {bit} is in both {structs[bit]} and {part.struct}")
    return structs


def _plain_extensions(api: Api) -> dict[str, str]:
    """The capability of each extension that a row names with no struct."""
    plain = {part.extension: _capabilities(part)[0] for part in _parts(api) if not part.struct}
    for extension, capability in plain.items():
        if capability in _bits(api):
            raise TableError(f"{extension} has the bit {capability}: name it with its struct")
    return plain


def _extensions(api: Api) -> Iterator[str]:
    names = list(dict.fromkeys(part.extension for part in _parts(api) if part.extension))
    after = {part.extension: part.after for part in _parts(api) if part.after}
    plain = _plain_extensions(api)
    for position, name in enumerate(names):
        if after.get(name) in names[position:]:
            raise TableError(f"{after[name]} must be named before {name}, which depends on it")
        capability = f"&Capabilities::{plain[name]}" if name in plain else "nullptr"
        required = str(any(part.extension == name for part in api.driver.needs)).lower()
        yield f'  {{"{name}", {_text(after.get(name, ""))}, {capability}, {required}}},'


def _chain(api: Api, kind: str) -> Iterator[str]:
    """The opening of DriverFeatures or DriverProperties, as `kind` says."""
    links = {part.struct: part.extension for part in _parts(api) if kind in part.struct[1:]}
    yield f"struct Driver{kind} {{"
    yield f"  VkPhysicalDevice{kind}2 core = {{{_s_type(kind + '2')}}};"
    yield from (f"  VkPhysicalDevice{s} {_member(s)} = {{{_s_type(s)}}};" for s in links)
    yield "\n  // Calls visit(link, extension) for each struct that can be chained to `core`. The"
    yield "  // extension is null for a struct of Vulkan's core."
    yield "  template <typename Visit>\n  void forEachLink(Visit visit) {"
    yield from (f"    visit({_member(s)}, {_text(extension)});" for s, extension in links.items())
    yield "  }"


def driver_table(api: Api) -> Iterator[str]:
    bits = _bits(api)
    required = [bit for part in api.driver.needs for bit in part.bits]
    yield f"{CPP_NOTICE}\n{_DRIVER_OPENING}\nstruct Capabilities {{"
    yield from (f"  bool {name} = false;" for name in [*bits, *_plain_extensions(api).values()])
    yield _DRIVER_ROWS
    yield from _extensions(api)
    yield "};\n"
    yield from _chain(api, "Features")
    yield "\n  // Calls visit(const DriverBit&, VkBool32&) for each bit that a row names."
    yield "  template <typename Visit>\n  void forEachBit(Visit visit) {"
    for bit, struct in bits.items():
        row = f'DriverBit{{"{bit}", &Capabilities::{bit}, {str(bit in required).lower()}}}'
        yield f"    visit({row}, {_member(struct)}.{bit});"
    yield "  }\n};\n"
    yield from _chain(api, "Properties")
    yield "};\n\n}  // namespace skua::vk"


def _implied(api: Api, feature: Feature) -> list[str]:
    """The features that `feature` implies, directly or through others."""
    found = list(feature.implies)
    for name in found:
        found += [other for other in api.features[name].implies if other not in found]
    return found


def _feature_row(api: Api, feature: Feature) -> Iterator[str]:
    tests = [f"device.capabilities.{name}" for part in feature.needs
             for name in _capabilities(part)]
    tests += [f"{feature.condition}(device)"] * bool(feature.condition)
    yield f"  {{.name = WGPUFeatureName_{feature.name},"
    if tests:
        yield "   .isSupported = [](const PhysicalDevice& device) {"
        yield f"     return {' && '.join(tests)};\n   }},"
    if implied := _implied(api, feature):
        yield f"   .implies = {{{', '.join(f'WGPUFeatureName_{name}' for name in implied)}}},"
    if feature.wgsl:
        yield f"   .wgslExtension = wgsl::Extension::{feature.wgsl},"
    yield "  },"


def feature_table(api: Api) -> Iterator[str]:
    conditions = sorted({feature.condition for feature in api.features.values()} - {""})
    yield CPP_NOTICE
    yield '#include "vulkan/feature_rows.h"\n#include "vulkan/physical_device.h"\n'
    yield "// Vulkan's headers define the name of each extension, so a misspelt one fails here."
    names = {name for part in _parts(api) for name in (part.extension, part.after) if name}
    yield from (f"static_assert({name});" for name in sorted(names))
    yield "\nnamespace skua::vk {\n\n// The files describe_*.cpp define these conditions."
    yield from (f"bool {name}(const PhysicalDevice& device);" for name in conditions)
    yield "\nconstexpr FeatureRow kFeatureRows[] = {"
    for feature in api.features.values():
        yield from _feature_row(api, feature)
    yield "};\n\nstd::span<const FeatureRow> featureRows() { return kFeatureRows; }\n"
    yield "}  // namespace skua::vk"

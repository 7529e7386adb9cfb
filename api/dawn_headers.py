"""Writes the C headers of the Dawn drop-in, and the lists that its layer is built from."""

import re
from collections.abc import Iterator

import c_header
from c_syntax import CPP_NOTICE, NOTICE, declarations, spell
from model import (Absence, Api, Declaration, Field, Function, MoreValues, Object, Struct, Type,
                   Values, flatten, free_members, lower_first, reference_counting)

_OPENING = f"""\
/* {NOTICE}
 *
 * The standard webgpu.h with all of Dawn's additions. Skua's manual says which of them work.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */
/* clang-format off */
#ifndef SKUA_DAWN_WEBGPU_H_
#define SKUA_DAWN_WEBGPU_H_
"""

# Programs may test for these with #ifdef, since a release had them as macros.
_MACROS = ["FeatureName_ChromiumExperimentalSubgroupMatrix",
           "FeatureName_ChromiumExperimentalTimestampQueryInsidePasses",
           "FeatureName_ImplicitDeviceSynchronization", "FeatureName_MultiDrawIndirect",
           "FeatureName_Unorm16TextureFormats", "SType_AdapterPropertiesSubgroupMatrixConfigs",
           "SType_DawnTogglesDescriptor"]

_PLAIN_INITIALISERS = """\
/* These two are plain braces, which standard C accepts for a static variable. */
#undef WGPU_DAWN_TOGGLES_DESCRIPTOR_INIT
#define WGPU_DAWN_TOGGLES_DESCRIPTOR_INIT \\
  { {NULL, WGPUSType_DawnTogglesDescriptor}, 0, NULL, 0, NULL }
#undef WGPU_LOGGING_CALLBACK_INFO_INIT
#define WGPU_LOGGING_CALLBACK_INFO_INIT { NULL, NULL, NULL, NULL }
"""


def _added_entries(standard: dict[str, Values],
                   dawn: dict[str, Values]) -> dict[str, dict[str, int]]:
    """The entries that Dawn adds, for each enum or set of flags of the standard that gets any."""
    added = {name: {entry: number for entry, number in dawn[name].numbers().items()
                    if entry not in values.entries} for name, values in standard.items()}
    return {name: entries for name, entries in added.items() if entries}


def extended_enums(standard: Api, dawn: Api) -> list[str]:
    return list(_added_entries(standard.enums, dawn.enums))


def _added_functions(standard: Api, dawn: Api) -> list[Function]:
    known = {function.name for function in standard.entry_points()}
    return [function for function in dawn.entry_points() if function.name not in known]


def header(standard: Api, dawn: Api) -> Iterator[str]:
    enums = _added_entries(standard.enums, dawn.enums)
    yield _OPENING
    yield "/* Dawn's values go into the standard enums, unless those have been declared already. */"
    yield "#ifndef WEBGPU_H_"
    for name, entries in enums.items():
        lines = [f"  WGPU{name}_{entry} = {number:#x}," for entry, number in entries.items()]
        yield " \\\n".join([f"#define {c_header.hook_of(name)}", *lines])
    yield "#include <dawn/webgpu_standard.h>"
    yield from (f"#define WGPU{name} WGPU{name}" for name in _MACROS)
    yield "#else"
    for name, entries in enums.items():
        yield from (f"#define WGPU{name}_{entry} ((WGPU{name}){number:#x})"
                    for entry, number in entries.items())
    yield "#endif\n"
    for name, entries in _added_entries(standard.flags, dawn.flags).items():
        yield from (f"static const WGPU{name} WGPU{name}_{entry} = {number:#x};"
                    for entry, number in entries.items())
    added = dawn.without(standard)
    yield from (f"#define WGPU_{name} {value}" for name, value in added.constants.items())
    yield ""
    yield from c_header.body(dawn, added, _added_functions(standard, dawn))
    yield _PLAIN_INITIALISERS
    yield "#endif"


def _procs(dawn: Api) -> list[str]:
    return sorted(function.name for function in dawn.entry_points())


def proc_table(dawn: Api) -> Iterator[str]:
    yield f"/* {NOTICE}\n *\n * A pointer to each function: see dawn/dawn_proc.h.\n */"
    yield "/* clang-format off */"
    yield "#ifndef DAWN_DAWN_PROC_TABLE_H_\n#define DAWN_DAWN_PROC_TABLE_H_\n"
    yield "#include <dawn/webgpu.h>\n\ntypedef struct DawnProcTable {\n  uint8_t version[20];"
    yield from (f"  WGPUProc{name} {lower_first(name)};" for name in _procs(dawn))
    yield "} DawnProcTable;\n\n#endif"


def proc_list(dawn: Api) -> Iterator[str]:
    yield CPP_NOTICE
    yield "// The members of DawnProcTable, in order."
    yield from (f"wgpu{name}," for name in _procs(dawn))


def added_functions(standard: Api, dawn: Api) -> Iterator[str]:
    yield CPP_NOTICE
    yield "// The functions that <dawn/webgpu.h> adds to the standard ones."
    yield from (f"SKUA_ADDS(wgpu{function.name})" for function in _added_functions(standard, dawn))


def _with_subjects(dawn: Api) -> Iterator[tuple[Declaration, str]]:
    """Each addition, and the subject of the `absent` heading that it stands under, if any."""
    subject = ""
    for declaration in dawn.additions:
        subject = declaration.subject if isinstance(declaration, Absence) else subject
        yield declaration, subject


def names(dawn: Api) -> Iterator[str]:
    yield CPP_NOTICE
    yield "// What messages call the values that Dawn adds to the standard enums and flags."
    for declaration, subject in _with_subjects(dawn):
        if isinstance(declaration, MoreValues):
            kind = declaration.values.name
            is_explained = subject and "FeatureName" not in kind
            for entry, number in declaration.values.entries.items():
                text = f"{entry} [Skua lacks Dawn's {subject}]" if is_explained else entry
                yield f'{{"{kind}", {number:#x}, "{text}"}},'


def _feature_text(name: str) -> str:
    """SharedTextureMemoryD3D11Texture2D gives shared-texture-memory-d3d11-texture-2d."""
    word = r"D3D\d*|\dD|[A-Z]+(?![a-z])\d*|[A-Z][a-z]+(?:\d+(?!D(?![a-z]))[a-z]*)?"
    return "-".join(re.findall(word, name)).lower()


def feature_infos(dawn: Api) -> Iterator[str]:
    yield CPP_NOTICE
    yield "// Each feature, its name as a string, and who has it."
    origins = dict.fromkeys(dawn.enums["FeatureName"].entries, "kStandard")
    for declaration, subject in _with_subjects(dawn):
        if isinstance(declaration, MoreValues) and declaration.values.name == "FeatureName":
            if not declaration.values.entries.keys() & dawn.features.keys():
                origins |= dict.fromkeys(declaration.values.entries,
                                         "kAbsent" if subject else "kOffered")
    for name, origin in origins.items():
        spellings = dawn.features[name].javascript if name in dawn.features else []
        text = [*spellings, _feature_text(name)][0]
        yield f'{{WGPUFeatureName_{name}, {{"{text}", {origin}, kUrl}}}},'


def _definition(function: Function, statement: str, named: int = 1) -> str:
    """Only the first `named` parameters get their names."""
    flat = flatten(function)
    unnamed = [Field("", each.type) for each in flat.parameters[named:]]
    parameters = ", ".join(map(str.strip, declarations(flat.parameters[:named] + unnamed)))
    result = spell(flat.result or Type("void"))
    return f"{result} wgpu{flat.name}({parameters}) {{ {statement}}}"


def absent_functions(dawn: Api) -> Iterator[str]:
    yield CPP_NOTICE
    yield "// The exported functions of what is absent. absent.cpp has what they call."
    for declaration, subject in _with_subjects(dawn):
        match declaration:
            case Function(owner=owner, result=result, custom=False) if subject:
                call = f'({lower_first(owner)}, __func__, "{subject}")'
                returned = spell(result or Type("void"))
                yield _definition(declaration, f"return refuse<{returned}>{call}; ")
            case Object(name) if subject:
                for function in reference_counting(name):
                    yield _definition(function, f"{function.name}({lower_first(name)}); ")
            case Struct(owning=True) if subject:
                yield _definition(free_members(declaration), "", named=0)

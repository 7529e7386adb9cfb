"""Writes include/webgpu/webgpu.h, and has the forms of its declarations."""

from collections.abc import Collection, Iterator

from c_syntax import NOTICE, declarations, initial_value, macro_case, section, spell, type_name
from model import USERDATA, Api, Field, Function, Struct, Type

_OPENING = f"""\
/* {NOTICE}
 *
 * The standard C interface to WebGPU, for C99 and C++. Skua's additions are in <skua/skua.h>.
 *
 * Start a struct from its WGPU_*_INIT macro, which gives each member its default.
 * Macros that may be defined before this file is included:
 *   WGPU_SHARED_LIBRARY      the functions live in a shared library,
 *   WGPU_IMPLEMENTATION      and that library is what is being compiled
 *   WGPU_SKIP_PROCS          leave out the WGPUProc* pointer types
 *   WGPU_SKIP_DECLARATIONS   leave out the functions
 *   WGPU_*_ATTRIBUTE         follows each declaration of that kind
 *   WGPU_NULLABLE            marks each pointer and handle that may be null
 */
/* clang-format off */
#ifdef SKUA_DAWN_HEADERS /* The program links the drop-in for Dawn. */
#include <dawn/webgpu.h>
#endif
#ifndef WEBGPU_H_
#define WEBGPU_H_

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#if defined(WGPU_SHARED_LIBRARY) && defined(WGPU_IMPLEMENTATION) && defined(_WIN32)
#define WGPU_EXPORT __declspec(dllexport)
#elif defined(WGPU_SHARED_LIBRARY) && defined(WGPU_IMPLEMENTATION)
#define WGPU_EXPORT __attribute__((visibility("default")))
#elif defined(WGPU_SHARED_LIBRARY) && defined(_WIN32)
#define WGPU_EXPORT __declspec(dllimport)
#else
#define WGPU_EXPORT
#endif
"""

_HOOKS = [f"{kind}_ATTRIBUTE" for kind in ("ENUM", "FUNCTION", "OBJECT", "STRUCTURE")]

_INIT_HELPERS = """\
/* The parentheses let an initialiser stand as an expression or as another macro's argument.
 * Dialects that have no such expression get plain braces. */
#if defined(__cplusplus) && __cplusplus >= 201103L
#define WGPU_DETAIL_INIT(T, ...) (T{__VA_ARGS__})
#elif !defined(__cplusplus) && defined(__STDC_VERSION__) && __STDC_VERSION__ >= 199901L
#define WGPU_DETAIL_INIT(T, ...) ((T){__VA_ARGS__})
#else
#define WGPU_DETAIL_INIT(T, ...) {__VA_ARGS__}
#endif

#ifdef __cplusplus
#define WGPU_DETAIL_ZERO(T) T(0)
#define WGPU_DETAIL_ZEROED {}
#else
#define WGPU_DETAIL_ZERO(T) (T)0
#define WGPU_DETAIL_ZEROED {0}
#endif

/* Other libraries' extension headers write their initialisers with these. */
#define _wgpu_COMMA ,
#define _wgpu_ENUM_ZERO_INIT(T) WGPU_DETAIL_ZERO(T)
#define _wgpu_STRUCT_ZERO_INIT WGPU_DETAIL_ZEROED
#ifdef __cplusplus
#define _wgpu_MAKE_INIT_STRUCT(T, braces) (T braces)
#else
#define _wgpu_MAKE_INIT_STRUCT(T, braces) ((T)braces)
#endif
"""

_BASIC_TYPES = """\
typedef uint32_t WGPUBool;
typedef uint64_t WGPUFlags;
typedef void (*WGPUProc)(void) WGPU_FUNCTION_ATTRIBUTE;
"""

_CHAIN = """\
/* The first member of every extension struct: a link in the list that nextInChain starts. */
typedef struct WGPUChainedStruct {
  struct WGPUChainedStruct* next;
  WGPUSType sType;
} WGPUChainedStruct WGPU_STRUCTURE_ATTRIBUTE;
"""

_STRING_VIEW = """\
/* UTF-8 text. With the length WGPU_STRLEN it ends at a zero byte, or is absent if data is null. */
typedef struct WGPUStringView {
  const char* WGPU_NULLABLE data;
  size_t length;
} WGPUStringView WGPU_STRUCTURE_ATTRIBUTE;
#define WGPU_STRING_VIEW_INIT WGPU_DETAIL_INIT(WGPUStringView, NULL, WGPU_STRLEN)
"""


def _section(title: str) -> str:
    return section(title) + "\n"


def hook_of(enum: str) -> str:
    """The macro through which a header that includes this one adds entries to an enum."""
    return f"WGPU_DETAIL_MORE_{macro_case(enum)}"


def _values(api: Api, open_enums: Collection[str]) -> Iterator[str]:
    for enum in api.enums.values():
        yield f"typedef enum WGPU{enum.name} {{"
        yield from (f"  WGPU{enum.name}_{name} = {n}," for name, n in enum.numbers().items())
        if enum.name in open_enums:
            yield f"#ifdef {hook_of(enum.name)}\n  {hook_of(enum.name)}\n#endif"
        yield f"  WGPU{enum.name}_Force32 = INT32_MAX"
        yield f"}} WGPU{enum.name} WGPU_ENUM_ATTRIBUTE;\n"
    for flags in api.flags.values():
        c_name = type_name(flags.name)
        yield f"typedef WGPUFlags {c_name};"
        for name, value in flags.entries.items():
            yield f"static const {c_name} {c_name}_{name} = {value:#x};"
        yield ""


def _struct(api: Api, struct: Struct) -> Iterator[str]:
    c_name = type_name(struct.name)
    members = declarations(struct.fields)
    values = [(field.name, initial_value(api, field, is_plain=False)) for field in struct.fields]
    if struct.extensible:
        members.insert(0, "WGPUChainedStruct* nextInChain")
        values.insert(0, ("nextInChain", "NULL"))
    if struct.extends:
        members.insert(0, "WGPUChainedStruct chain")
        link = f"WGPU_DETAIL_INIT(WGPUChainedStruct, NULL, WGPUSType_{struct.name})"
        values.insert(0, ("chain", link))
        yield f"/* Extends {' and '.join(map(type_name, struct.extends))}. */"
    if struct.owning:
        yield f"/* Once filled in, it owns memory: see wgpu{struct.name}FreeMembers. */"
    yield f"typedef struct {c_name} {{"
    yield from (f"  {member};" for member in members)
    yield f"}} {c_name} WGPU_STRUCTURE_ATTRIBUTE;"
    yield f"#define WGPU_{macro_case(struct.name)}_INIT WGPU_DETAIL_INIT({c_name}, \\"
    yield ", \\\n".join(f"  {value} /* {name} */" for name, value in values) + ")\n"


def _pointer(name: str, parameters: list[Field], result: Type | None) -> str:
    # Callbacks precede the structs' definitions, so they name a struct by its tag.
    listed = ", ".join(declarations(parameters))
    listed = listed.replace("WGPUCompilationInfo*", "struct WGPUCompilationInfo*")
    returned = spell(result or Type("void"))
    return f"typedef {returned} (*WGPU{name})({listed}) WGPU_FUNCTION_ATTRIBUTE;"


def structs_in_order(api: Api) -> list[Struct]:
    """Every struct, after those that its members name."""
    ordered = {struct.name: struct for struct in api.callback_infos()}

    def visit(name: str) -> None:
        if name in api.structs and name not in ordered:
            for field in api.structs[name].fields:
                visit(field.type.name)
            ordered[name] = api.structs[name]

    for name in api.structs:
        visit(name)
    return list(ordered.values())


def _functions(functions: list[Function]) -> Iterator[str]:
    signatures = [
        (spell(f.result or Type("void")), f.name, ", ".join(declarations(f.parameters)))
        for f in functions
    ]
    yield '#ifdef __cplusplus\nextern "C" {\n#endif\n\n#ifndef WGPU_SKIP_DECLARATIONS'
    for result, name, parameters in signatures:
        yield f"WGPU_EXPORT {result} wgpu{name}({parameters}) WGPU_FUNCTION_ATTRIBUTE;"
    yield "#endif\n\n#ifndef WGPU_SKIP_PROCS"
    for result, name, parameters in signatures:
        yield f"typedef {result} (*WGPUProc{name})({parameters}) WGPU_FUNCTION_ATTRIBUTE;"
    yield "#endif\n\n#ifdef __cplusplus\n}\n#endif\n"


def body(api: Api, part: Api, functions: list[Function],
         open_enums: Collection[str] = ()) -> Iterator[str]:
    """Declares the types of `part`, which is `api` or some of it, and the flattened `functions`."""
    yield _section("Objects")
    yield from (f"typedef struct WGPU{n}Impl* WGPU{n} WGPU_OBJECT_ATTRIBUTE;" for n in part.objects)
    yield ""
    yield _section("Enums and flags")
    yield from _values(part, open_enums)
    yield _section("Callbacks")
    yield "struct WGPUCompilationInfo;"
    for name, callback in part.callbacks.items():
        yield _pointer(f"{name}Callback", callback.parameters + USERDATA, callback.result)
    yield from (_pointer(f.name, f.parameters, f.result) for f in part.pointers.values())
    yield ""
    yield _section("Structs")
    if part is api:
        yield _CHAIN
    for struct in structs_in_order(part):
        yield from _struct(api, struct)
    yield from (f"typedef WGPU{struct} WGPU{name};" for name, struct in part.aliases.items())
    yield _section("Functions")
    yield from _functions(functions)


def header(api: Api, open_enums: Collection[str]) -> Iterator[str]:
    yield _OPENING
    yield from (f"#ifndef WGPU_{h}\n#define WGPU_{h}\n#endif" for h in [*_HOOKS, "NULLABLE"])
    yield ""
    yield _INIT_HELPERS
    yield _section("Constants and basic types")
    yield "#define WGPU_FALSE UINT32_C(0)\n#define WGPU_TRUE UINT32_C(1)"
    yield from (f"#define WGPU_{name} {value}" for name, value in api.constants.items())
    yield ""
    yield _BASIC_TYPES
    yield _STRING_VIEW
    yield from body(api, api, api.entry_points(), open_enums)
    yield "#endif"

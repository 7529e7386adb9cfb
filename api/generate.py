"""Writes every file that derives from the API table, or checks that they are current."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

import c_header
import capture_tables
import core
import cpp_header
import cpp_print
import dawn_headers
import entry_points
import node_abi
import node_idl
import node_spellings
import node_types
import reference
import skua_header
import table
import vulkan_tables
import webidl
import webidl_additions
from blocks import TableError

FOLDER = Path(__file__).resolve().parent


def outputs(folder: Path) -> dict[str, Iterable[str]]:
    """The lines of each generated file, by its path in the repository."""
    standard = table.load(folder)
    api = table.load(folder, "skua.api", "skua_sharing.api")
    dawn = table.load(folder, "dawn.api", "dawn_absent.api")
    idl = webidl_additions.add(webidl.load(folder, table.load(folder, "skua.api")))
    shapes = capture_tables.load(folder, api)
    return {
        "include/webgpu/webgpu.h": c_header.header(standard,
                                                   dawn_headers.extended_enums(standard, dawn)),
        "include/skua/skua.h": skua_header.header(api),
        "docs/reference.md": reference.page(api),
        "include/webgpu/webgpu_cpp.h": cpp_header.header(api, "skua/skua.h"),
        "include/webgpu/webgpu_cpp_print.h": cpp_print.header(api, "webgpu/webgpu_cpp.h"),
        "compat/dawn/include/dawn/webgpu.h": dawn_headers.header(standard, dawn),
        "compat/dawn/include/dawn/webgpu_cpp.h": cpp_header.header(dawn, "dawn/webgpu.h"),
        "compat/dawn/include/dawn/webgpu_cpp_print.h": cpp_print.header(dawn, "dawn/webgpu_cpp.h"),
        "compat/dawn/include/dawn/dawn_proc_table.h": dawn_headers.proc_table(dawn),
        "compat/dawn/additions.inc": dawn_headers.added_functions(standard, dawn),
        "compat/dawn/generated/absent.inc": dawn_headers.absent_functions(dawn),
        "compat/dawn/generated/features.inc": dawn_headers.feature_infos(dawn),
        "compat/dawn/generated/names.inc": dawn_headers.names(dawn),
        "compat/dawn/generated/procs.inc": dawn_headers.proc_list(dawn),
        "src/base/enums.h": core.enums_header(api),
        "src/base/enums.cpp": core.enums_source(api),
        "src/base/enum_index.h": core.enum_index(api),
        "src/base/chain_table.h": core.chain_table(api),
        "src/vulkan/driver_table.h": vulkan_tables.driver_table(api),
        "src/vulkan/feature_table.cpp": vulkan_tables.feature_table(api),
        "src/capi/extensions.inc": entry_points.definitions(api),
        "src/capi/procs.inc": core.procs(api),
        "src/capi/gates.inc": capture_tables.gates(shapes, api),
        "src/capture/shape_ids.h": capture_tables.ids(shapes),
        "src/capture/shape_table.cpp": capture_tables.shape_table(shapes),
        "cli/replay/lists.inc": capture_tables.replay_lists(shapes, api),
        "bindings/node/lib/generated/enums.js": node_idl.enums(idl),
        "bindings/node/lib/generated/converters.js": node_idl.converters(idl),
        "bindings/node/lib/generated/members.js": node_idl.members(idl),
        "bindings/node/lib/generated/structs.js": node_abi.structs(idl),
        "bindings/node/lib/generated/calls.js": node_abi.js_calls(idl),
        "bindings/node/lib/generated/additions.d.ts": node_types.declarations(idl),
        "bindings/node/src/calls.inc": node_abi.c_calls(idl),
        "bindings/node/src/spellings.inc": node_spellings.table(idl),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if one is stale")
    check = parser.parse_args().check
    try:
        texts = {name: "\n".join(lines).rstrip() + "\n"
                 for name, lines in outputs(FOLDER).items()}
    except TableError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2

    status = 0
    for name, text in texts.items():
        path = FOLDER.parent / name
        if path.exists() and path.read_text() == text:
            continue
        if check:
            print(f"{name} is stale: run python3 api/generate.py", file=sys.stderr)
            status = 1
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            print(f"wrote {name}")
    return status


if __name__ == "__main__":
    sys.exit(main())

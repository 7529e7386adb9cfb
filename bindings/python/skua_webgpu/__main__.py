"""Runs a program on Skua.

Python has imported the package by now, and that has set WGPU_LIB_PATH. So this process becomes a
plain Python with the same options, in which the program is __main__ in every respect.
"""

import os
import sys

USAGE = """\
usage: python -m skua_webgpu SCRIPT [ARGUMENTS]
       python -m skua_webgpu -m MODULE [ARGUMENTS]

Runs a program as python would, with wgpu-py on Skua."""


def interpreter_options() -> list[str]:
    """What comes before `-m skua_webgpu`, which may also be written as in `-umskua_webgpu`."""
    *options, last = sys.orig_argv[1:len(sys.orig_argv) - len(sys.argv) + 1]
    letters = (last if last.startswith("-") else options.pop()).partition("m")[0]
    return options if letters == "-" else [*options, letters]


def main() -> None:
    match sys.argv[1:]:
        case ["-h" | "--help"]:
            print(USAGE)
            return
        case ["-m", _, *_]:
            pass
        case [script, *_] if not script.startswith("-"):
            if not os.path.exists(script):
                sys.exit(f"skua_webgpu: there is no file {script}")
        case _:
            print(USAGE, file=sys.stderr)
            sys.exit(2)
    os.execv(sys.executable, [sys.executable, *interpreter_options(), *sys.argv[1:]])


if __name__ == "__main__":
    main()

"""Runs a program on Skua. Python has imported the package by now, which is all that this takes."""

import os
import runpy
import sys

USAGE = """\
usage: python -m skua_webgpu SCRIPT [ARGUMENTS]
       python -m skua_webgpu -m MODULE [ARGUMENTS]

Runs a program as python would, with wgpu-py on Skua."""


def main() -> None:
    # When a program's last line has run, runpy makes this module __main__ again. But the program's
    # threads and exit handlers still look for its names there, and so does `python -i`.
    names = globals()
    match sys.argv[1:]:
        case ["-h" | "--help"]:
            print(USAGE)
        case ["-m", module, *arguments]:
            sys.argv[1:] = arguments
            names.update(runpy.run_module(module, run_name="__main__", alter_sys=True))
        case [script, *arguments] if not script.startswith("-"):
            if not os.path.exists(script):
                sys.exit(f"skua_webgpu: there is no file {script}")
            sys.argv[:] = [script, *arguments]
            if not sys.flags.safe_path:
                sys.path[0] = os.path.dirname(os.path.realpath(script))
            names.update(runpy.run_path(os.path.abspath(script), run_name="__main__"))
        case _:
            print(USAGE, file=sys.stderr)
            sys.exit(2)


if __name__ == "__main__":
    main()

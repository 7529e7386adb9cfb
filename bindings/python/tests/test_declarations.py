"""What the package declares of CUDA and DLPack agrees with their own headers."""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

import cffi
from skua_webgpu import _cuda, _dlpack


def find(name, *folders):
    return next((path for folder in folders if (path := Path(folder, name)).exists()), None)


CUDA_H = find("include/cuda.h", os.environ.get("CUDA_HOME", "/usr/local/cuda"), "/usr")
DLPACK_H = find("include/ATen/dlpack.h", sys.prefix, *(Path(each, "torch") for each in sys.path))


class Declarations(unittest.TestCase):
    def check(self, declarations, header):
        ffi = cffi.FFI()
        ffi.cdef(declarations)
        facts = [f"{name} == {value}"
                 for name, value in re.findall(r"#define (\w+) (\d+)", declarations)]
        for name in ffi.list_types()[0]:
            facts.append(f"sizeof({name}) == {ffi.sizeof(name)}")
            if ffi.typeof(name).kind == "struct":
                facts += [f"offsetof({name}, {member}) == {field.offset}"
                          for member, field in ffi.typeof(name).fields]
        # C refuses a function that is declared again with another type.
        program = [f'#include "{header}"', "#include <stddef.h>",
                   *re.findall(r"CUresult \w+\([^;]*\);", declarations),
                   *(f'_Static_assert({fact}, "{fact}");' for fact in facts)]
        result = subprocess.run(["cc", "-fsyntax-only", "-xc", "-"], input="\n".join(program),
                                capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)

    @unittest.skipUnless(CUDA_H, "there is no cuda.h")
    def test_cuda(self):
        self.check(_cuda.DECLARATIONS, CUDA_H)

    @unittest.skipUnless(DLPACK_H, "there is no PyTorch, whose dlpack.h this needs")
    def test_dlpack(self):
        self.check(_dlpack.DECLARATIONS, DLPACK_H)

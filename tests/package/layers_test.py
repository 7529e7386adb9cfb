"""The include-layer check reports what it is there to report."""

import subprocess
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).parents[2] / "scripts/check_layers.py"


def passes(name, line):
    with tempfile.TemporaryDirectory() as source:
        for path, text in [("queue/queue.h", ""), (name, line)]:
            file = Path(source, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        return subprocess.run([CHECK, source], capture_output=True, check=False).returncode == 0


class Layers(unittest.TestCase):
    def test_down_and_sideways_pass(self):
        self.assertTrue(passes("wgsl/sema/a.cpp", '#include "base/a.h"\n#include "wgsl/a.h"'))
        self.assertTrue(passes("base/a.cpp", "#include <vulkan/vulkan_core.h>\n#include <queue>"))

    def test_up_fails_however_it_is_spelled(self):
        for include in ['"queue/queue.h"', "<queue/queue.h>", '"base/../queue/queue.h"']:
            self.assertFalse(passes("device/a.h", f"#include {include}"), include)

    def test_the_compiler_may_not_use_vulkan(self):
        self.assertFalse(passes("wgsl/spirv/a.cpp", '#include "vulkan/device.h"'))

    def test_an_unknown_folder_fails(self):
        self.assertFalse(passes("misc/a.cpp", ""))


unittest.main()

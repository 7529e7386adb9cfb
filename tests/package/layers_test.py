"""The include-layer check reports what it is there to report."""

import subprocess
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).parents[2] / "scripts/check_layers.py"


def passes(name, line):
    with tempfile.TemporaryDirectory() as root:
        source = Path(root, "src")
        for path, text in [("queue/queue.h", ""), (name, line)]:
            file = Path(source, path).resolve()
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

    def test_a_drop_in_layer_reaches_the_core_only_through_its_interface(self):
        self.assertTrue(passes("../compat/common/core.cpp", '#include "queue/queue.h"'))
        self.assertTrue(passes("../compat/dawn/a.cpp", '#include "common/core.h"'))
        for include in ['"queue/queue.h"', "<queue/queue.h>", '"../../src/queue/queue.h"']:
            self.assertFalse(passes("../compat/dawn/a.cpp", f"#include {include}"), include)

    def test_an_unknown_folder_fails(self):
        self.assertFalse(passes("misc/a.cpp", ""))


unittest.main()

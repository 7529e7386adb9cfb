"""Adds rows to a copy of the API table, and checks what the generator makes of them.

The arguments are the C compiler, the C++ compiler, and the folders of the system's headers. With
--node among them, the Node addon is compiled too.
"""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CC, CXX, *REST = sys.argv[1:]
del sys.argv[1:]

STRICT = ["-fsyntax-only", "-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror",
          "-Iinclude", "-Isrc", "-DSKUA_CHECKS=1",
          *(f"-idirafter{folder}" for folder in REST if folder not in ("", "--node"))]

FAULTS = [
    ("feature Fast=0x534bff01", "Fast does not start with Skua"),
    ("feature SkuaFast=0x18", "outside Skua's block"),
    ("feature SkuaFast=0x534b0001", "clashes with SkuaMultiDrawIndirect"),
    ("enum FeatureName\n  SkuaFast=0x534bff01", "SkuaFast needs a row"),
    ("feature SkuaFast=0x534bff01\n  implies Faster", "Faster, which is no feature"),
    ("feature SkuaFast=0x534bff01\n  wants Features: logicOp", "is not a rule"),
    ("feature SkuaFast=0x534bff01\n  needs logicOp", "is not an extension, 'Struct: bits' or both"),
    ("feature SkuaFast=0x534bff01\n  needs ShaderClockFeaturesKHR: shaderDeviceClock",
     "its extension must come before it"),
    ("feature SkuaFast=0x534bff01\n  needs Vulkan11Features: depthClamp", "is in both"),
    ("feature SkuaFast=0x534bff01\n  uses VK_KHR_a after VK_KHR_b\n  uses VK_KHR_b",
     "VK_KHR_b must be named before VK_KHR_a"),
    ("struct SkuaFast extends=SamplerDescriptor\n  speed: u32", "SkuaFast has no sType"),
    ("struct SkuaFast extends=Color sType=0x534bff01\n  speed: u32", "no extensible struct"),
    ("struct SkuaFast\n  speed: Speed", "there is no type Speed"),
    ("object Device\n  skuaLogLevel() -> SkuaLogLevel", "would hide the type SkuaLogLevel"),
    ("object Instance\n  skuaWait() async QueueWorkDone", "mark it `custom`"),
    ("object Queue\n  skuaWrite(data: void*, size: usize)", "Queue.skuaWrite has no plain form"),
    ("struct SkuaFast extends=SamplerDescriptor sType=0x534bff01\n  host: void&",
     "SkuaFast.host has no plain form"),
]


class Table(unittest.TestCase):
    def copy(self, *folders):
        self.tree = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in folders:
            shutil.copytree(ROOT / folder, self.tree / folder)

    def run_in_tree(self, *command, status=0, text=None):
        result = subprocess.run(command, cwd=self.tree, input=text, text=True, check=False,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def generate(self, rows, status=0):
        (self.tree / "api/skua.api").write_text((ROOT / "api/skua.api").read_text() + f"\n{rows}\n")
        return self.run_in_tree(sys.executable, "-B", "api/generate.py", status=status)

    def test_a_faulty_row_is_refused_with_its_reason(self):
        self.copy("api")
        for rows, reason in FAULTS:
            with self.subTest(rows):
                self.assertIn(reason, self.generate(rows, status=2))

    def test_a_row_that_a_capture_cannot_hold_is_refused(self):
        self.copy("api")
        sharing = (ROOT / "api/skua_sharing.api").read_text()
        for rows, reason in (
                ("object Queue\n  skuaSend(data: void*) custom", "a parameter `size` or"),
                ("struct SkuaList\n  items: u32*", "give it a count"),
                ("struct SkuaList\n  items: u32&[itemCount]", "read or written as a whole"),
                ("object Queue\n  skuaName() -> string custom", "have it fill in a parameter")):
            with self.subTest(rows):
                (self.tree / "api/skua_sharing.api").write_text(f"{sharing}\n{rows}\n")
                self.assertIn(reason, self.generate("", status=2))

    def test_what_is_written_for_each_kind_of_row_compiles(self):
        self.copy("api", "include", "src", "bindings/node/src")
        self.generate((HERE / "additions.api").read_text())
        self.run_in_tree(CC, "-std=c99", *STRICT, "-xc", "-", text="""
            #include <skua/skua.h>
            WGPUSkuaSampleInput input = WGPU_SKUA_SAMPLE_INPUT_INIT;""")
        self.run_in_tree(CXX, "-std=c++20", *STRICT, "-xc++", "-", text="""
            #include <algorithm>
            #include <webgpu/webgpu_cpp.h>
            #include "capi/extensions.cpp"
            #include "capture/shape_table.cpp"
            #include "vulkan/driver_features.cpp"
            #include "vulkan/feature_table.cpp"
            static_assert(indexOf(WGPUTextureFormat_SkuaB5G6R5Unorm) < kEveryTextureFormat.size());
            static_assert(std::any_of(std::begin(vk::kFeatureRows), std::end(vk::kFeatureRows),
                                      [](const auto& row) {
              return row.name == WGPUFeatureName_SkuaSample &&
                     row.implies.has(WGPUFeatureName_Subgroups);
            }));
            bool has(const wgpu::Adapter& adapter) { return adapter.SkuaHasSample(); }""")
        if "--node" in REST:
            self.run_in_tree(CXX, "-std=c++20", *STRICT, "bindings/node/src/addon.cpp")

    def test_a_format_without_a_row_of_abilities_does_not_compile(self):
        self.copy("api", "include", "src")
        self.generate("enum TextureFormat\n  SkuaB5G6R5Unorm=0x534bff01")
        output = self.run_in_tree(CXX, "-std=c++20", *STRICT, "src/vulkan/formats.cpp", status=1)
        self.assertIn("hasOneRowForEachTextureFormat", output)

    def test_a_misspelt_extension_does_not_compile(self):
        self.copy("api", "include", "src")
        self.generate("feature SkuaFast=0x534bff01\n  needs VK_EXT_pci_bus after VK_KHR_surfaces")
        output = self.run_in_tree(CXX, "-std=c++20", *STRICT, "src/vulkan/feature_table.cpp",
                                  status=1)
        self.assertIn("VK_EXT_pci_bus", output)
        self.assertIn("VK_KHR_surfaces", output)


unittest.main()

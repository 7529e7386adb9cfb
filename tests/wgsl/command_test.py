"""Runs `skua wgsl` as a user would. The argument is the path of the skua command."""

import json
import pathlib
import subprocess
import sys
import tempfile
import unittest

SKUA = sys.argv.pop(1)

SHADER = """// Blurs.
struct Params { radius: u32, weights: array<vec3f, 2> }
@group(0) @binding(1) var<uniform> params: Params;
@group(0) @binding(0) var unused: sampler;
@id(3) override width: u32;
@compute @workgroup_size(width) fn blur() { _ = params.radius; }
"""
WRONG = "fn f(scale: f32, count: i32) {\n  let r = scale + count;\n}\n"
SPIRV_MAGIC = (0x07230203).to_bytes(4, sys.byteorder)


class WgslCommand(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        (self.folder / "a.wgsl").write_text(SHADER)
        (self.folder / "wrong.wgsl").write_text(WRONG)

    def skua(self, status, *arguments, stdin=b""):
        result = subprocess.run([SKUA, "wgsl", *arguments], input=stdin, cwd=self.folder,
                                capture_output=True, check=False)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stdout.decode(), result.stderr.decode()

    def test_a_valid_shader_prints_nothing(self):
        self.assertEqual(self.skua(0, "a.wgsl"), ("", ""))

    def test_every_file_is_checked(self):
        _, errors = self.skua(1, "missing.wgsl", ".", "wrong.wgsl", "a.wgsl")
        self.assertIn("cannot read missing.wgsl: No such file", errors)
        self.assertIn("cannot read .: Is a directory", errors)
        self.assertIn("wrong.wgsl:2:17: error: cannot add", errors)

    @unittest.skipUnless(SKUA.endswith(".exe"), "elsewhere the shell expands wildcards")
    def test_wildcards_are_expanded(self):
        self.assertIn("wrong.wgsl:2:17: error: cannot add", self.skua(1, "*.wgsl")[1])

    def test_paths_may_be_long(self):
        folder = "/".join(["n" * 100] * 3)
        self.skua(0, "--spirv", folder, "--set", "width=8", "a.wgsl")
        self.assertTrue((self.folder / folder / "blur.spv").read_bytes().startswith(SPIRV_MAGIC))
        (self.folder / "a.wgsl").rename(self.folder / folder / "a.wgsl")
        self.skua(0, f"{folder}/a.wgsl")

    def test_reflection(self):
        module = json.loads(self.skua(0, "--reflect", "--set", "width=8", "a.wgsl")[0])
        entry = module["entryPoints"][0]
        self.assertEqual((entry["workgroupSize"], entry["bindings"]), ([8, 1, 1], ["params"]))
        self.assertEqual([binding["name"] for binding in module["bindings"]], ["unused", "params"])
        self.assertEqual(module["bindings"][1]["minBindingSize"], 48)
        self.assertEqual(module["structs"][0]["members"][1],
                         {"name": "weights", "type": "array<vec3<f32>, 2>", "offset": 16,
                          "size": 32, "stride": 16})

    def test_a_matrix_raises_its_binding_size_and_may_bring_a_warning(self):
        source = b"""enable chromium_experimental_subgroup_matrix;
        @group(0) @binding(0) var<storage> data: array<f32>;
        var<workgroup> full: array<u32, 4096>;
        @compute @workgroup_size(32) fn main() {
          _ = subgroupMatrixLoad<subgroup_matrix_left<f32, 8, 8>>(&data, 1, false, 8);
          _ = full[0];
        }"""
        output, errors = self.skua(0, "--reflect", "--spirv", "out", "-", stdin=source)
        self.assertEqual(json.loads(output)["bindings"][0]["minBindingSize"], 256)
        self.assertIn("warning: a subgroup matrix", errors)

    def test_spirv_needs_every_override(self):
        self.assertIn("--set NAME=VALUE", self.skua(1, "--spirv", "out", "a.wgsl")[1])
        self.skua(0, "--spirv", "out/new", "--set", "3=0x10", "a.wgsl")
        self.assertTrue((self.folder / "out/new/blur.spv").read_bytes().startswith(SPIRV_MAGIC))

    def test_spirv_of_one_file_is_not_replaced_by_that_of_another(self):
        _, errors = self.skua(1, "--spirv", "out", "--set", "width=1", "a.wgsl", "-",
                              stdin=SHADER.encode())
        self.assertIn("both have an entry point 'blur'", errors)

    def test_settings_are_checked(self):
        self.assertIn("NAME=VALUE", self.skua(2, "--set", "width", "a.wgsl")[1])
        self.assertIn("must be a number", self.skua(2, "--set", "width=1,5", "a.wgsl")[1])
        self.assertIn("is 'u32'", self.skua(1, "--set", "width=1.5", "a.wgsl")[1])
        self.assertIn("must be positive", self.skua(1, "--set", "width=0", "a.wgsl")[1])
        self.assertIn("the source has width", self.skua(1, "--set", "wdth=1", "a.wgsl")[1])

    def test_windows_files_give_the_same_result(self):
        for status, text in ((0, SHADER), (1, WRONG)):
            windows = text.replace("\n", "\r\n").encode("utf-8-sig")
            self.assertEqual(self.skua(status, "--reflect", "-", stdin=windows),
                             self.skua(status, "--reflect", "-", stdin=text.encode()))

    def test_other_encodings_are_named(self):
        for encoding in ("utf-16", "utf-16-be"):
            self.assertIn("UTF-16", self.skua(1, "-", stdin=SHADER.encode(encoding))[1])
        self.assertIn("not valid UTF-8", self.skua(1, "-", stdin="// é".encode("latin-1"))[1])


if __name__ == "__main__":
    unittest.main()

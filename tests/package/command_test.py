"""`skua info` and the command line, as a user meets them. The argument is the skua command."""

import json
import os
import subprocess
import sys
import unittest

SKUA = sys.argv.pop(1)


def skua(*args, **environment):
    return subprocess.run([SKUA, *args], env=os.environ | environment, capture_output=True,
                          text=True, check=False)


def adapters(**environment):
    return json.loads(skua("info", "--json", **environment).stdout)["adapters"]


class Info(unittest.TestCase):
    def test_json_has_features_and_limits_and_one_default(self):
        found = adapters()
        self.assertEqual(sum(adapter["default"] for adapter in found), 1)
        for adapter in found:
            self.assertIn("CoreFeaturesAndLimits", adapter["features"])
            self.assertGreaterEqual(adapter["limits"]["maxTextureDimension2D"], 8192)

    def test_text_says_what_json_says(self):
        result = skua("info")
        self.assertEqual(result.returncode, 0)
        for adapter in adapters():
            self.assertIn(adapter["device"], result.stdout)
            size = adapter["limits"]["maxBufferSize"]
            self.assertRegex(result.stdout, rf"maxBufferSize +{size} ")

    def test_matrix_products_are_listed_with_their_feature(self):
        text = skua("info").stdout
        for adapter in adapters():
            configs = adapter["subgroupMatrixConfigs"]
            self.assertEqual(bool(configs), "SkuaSubgroupMatrix" in adapter["features"])
            for config in configs:
                line = "{M} x {N} x {K}, {componentType} to {resultComponentType}"
                self.assertIn(line.format(**config), text)

    def test_skua_adapter_picks_the_default_by_part_of_its_name(self):
        for adapter in adapters():
            found = adapters(SKUA_ADAPTER=adapter["device"][1:].upper())
            self.assertEqual([a["device"] for a in found if a["default"]], [adapter["device"]])

    def test_skua_adapter_that_matches_nothing_lists_the_names(self):
        result = skua("info", SKUA_ADAPTER="abacus")
        self.assertEqual(result.returncode, 1)
        self.assertIn(adapters()[0]["device"], result.stderr)

    def test_no_driver_says_what_to_install(self):
        result = skua("info", "--json", VK_ICD_FILENAMES=os.devnull, VK_DRIVER_FILES=os.devnull)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        advice = "your GPU's vendor" if SKUA.endswith(".exe") else "mesa-vulkan-drivers"
        self.assertIn(advice, result.stderr)

    def test_skua_log_makes_the_library_speak(self):
        self.assertNotIn("using the adapter", skua("info", SKUA_LOG="").stderr)
        self.assertIn("using the adapter", skua("info", SKUA_LOG="info").stderr)

    def test_workarounds_are_listed_as_the_variable_forces_them(self):
        forced = {"SKUA_WORKAROUNDS": "copy_layers_singly, -limit_samplers", "SKUA_LOG": "info"}
        result = skua("info", **forced)
        default, = (adapter for adapter in adapters(**forced) if adapter["default"])
        self.assertIn("copy_layers_singly", default["workarounds"])
        self.assertIn(f"in force: {', '.join(default['workarounds'])}\n", result.stderr)
        self.assertRegex(result.stdout, r"copy_layers_singly +Some copies of many layers")
        self.assertNotIn("limit_samplers", result.stdout + result.stderr)
        self.assertIn("limit_samplers", adapters(SKUA_WORKAROUNDS="")[0]["workarounds"])

    def test_an_unknown_workaround_is_a_warning_that_lists_the_names(self):
        result = skua("info", SKUA_WORKAROUNDS="-abacus", SKUA_LOG="")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, r'warning: .*unknown name "abacus".* limit_samplers, ')


class CommandLine(unittest.TestCase):
    def test_a_bad_one_is_status_2_with_a_message(self):
        for args in [(), ("nonsense",), ("info", "--nonsense"), ("wgsl",)]:
            result = skua(*args)
            self.assertEqual((result.returncode, result.stdout), (2, ""), args)
            self.assertIn("--help", result.stderr)

    def test_help_names_the_subcommands(self):
        result = skua("--help")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stdout, r"(?s)info.*wgsl")


unittest.main()

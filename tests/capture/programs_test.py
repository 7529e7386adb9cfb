"""Captures programs, and replays them on Skua and on other libraries."""

import os
import re
import struct
import unittest
from unittest import mock

from captures import HERE, IS_WINDOWS, CaptureTest, changed, needs, path_of, read_png

SOME = r"[1-9]\d*"


class Programs(CaptureTest):
    def test_a_tour_of_the_api_replays_with_all_but_its_timestamps_compared(self):
        file = self.capture("program", "tour")
        self.assertIn("16 bytes of timestamps not compared", self.assert_replays(file, 5))
        beside_them = changed(file, struct.pack("<I", 0xC0FFEE), struct.pack("<I", 0xC0FFEF))
        self.assertIn('"times", which differs at offset 16', self.replay(beside_them, status=1))

    def test_only_the_timestamps_of_a_long_log_are_left_out(self):
        output = self.replay(self.capture("program", "timestamp-log"))
        self.assertIn(f"1 equal, 0 different, {3000 * 16} bytes of timestamps not compared", output)
        self.assertIn("warning: timestamps are put in a storage buffer", output)

    def test_the_padding_of_a_written_texture_stays_out_of_the_file(self):
        file = self.capture("program", "tour")
        self.assertIn(b"tex1tex2tex3tex4", file)
        self.assertNotIn(b"PRIV", file)

    def test_binding_arrays_keep_their_elements_and_their_gaps(self):
        self.skip_unless_offered("SkuaBindingArrays")
        file = self.capture("program", "binding-arrays")
        self.assert_replays(file, 1)
        listed = self.replay(file, "--list")
        for pattern in (r"buffers: \[{buffer: Buffer#\d+, offset: 256, size: 4}, {buffer: null,",
                        r"textureViews: \[TextureView#\d+, TextureView#\d+, null\]",
                        r"samplers: \[null, Sampler#\d+\]"):
            self.assertRegex(listed, pattern)

    def test_mistakes_are_made_again_and_fail_nothing(self):
        file = self.capture("program", "mistakes")
        self.assert_replays(file, 1)
        listed = self.replay(file, "--list")
        self.assertIn("<bad link, sType ShaderSourceWGSL>", listed)
        self.assertEqual(listed.count("ErrorRaised of call"), 5)

    def test_threads_that_race_replay_in_the_order_that_they_had(self):
        file = self.capture("program", "threads")
        self.assert_replays(file, 100)
        self.assertIn("\nthread 5:\n", self.replay(file, "--list"))

    def test_data_larger_than_a_chunk(self):
        self.assert_replays(self.capture("program", "large", "numbers"), 4)

    def test_a_program_that_spins_does_not_fill_the_disk(self):
        listed = self.replay(self.capture("program", "spin"), "--list")
        self.assertEqual(listed.count("wgpuInstanceProcessEvents"), 1)
        self.assertEqual(listed.count("wgpuBufferGetMapState"), 40)

    @needs("wgpu_native_user")
    def test_a_program_that_waits_for_an_idle_device_does_not_fill_the_disk(self):
        listed = self.replay(self.capture("wgpu_native_user"), "--list")
        self.assertEqual(listed.count("wgpuDevicePoll"), 1)

    def test_bytes_that_are_taken_again_from_a_mapping_are_recorded_once(self):
        self.assert_replays(self.capture("program", "halves"), 4)

    def test_a_future_with_no_callback_is_waited_for_and_gets_no_warning(self):
        file = self.capture("program", "no-callback")
        self.assertEqual(self.output, "")
        self.assertIn("waiting for wgpuQueueOnSubmittedWorkDone",
                      self.replay(file, "--time", "--full"))

    def test_what_cannot_be_replayed_is_named(self):
        output = self.replay(self.capture("program", "fence"))
        for call in ("wgpuDeviceSkuaCreateSharedFence", "wgpuQueueSkuaSignalFence"):
            self.assertRegex(output, f"warning: {call} is skipped: .* cannot be replayed")
        self.assertIn("2 of them skipped\nRead-backs: 3 equal", output)

    def test_textures_that_are_read_back_are_saved(self):
        self.replay(self.capture("program", "tour"), "--save-frames", "in/here")
        pictures = list((self.folder / "in/here").iterdir())
        self.assertEqual([each.name for each in pictures], ["readback-00001.png"])
        self.assertEqual(read_png(pictures[0]), (2, 1, b"\xff\x66\x00\xff\x00\x00\xff\xff"))

    def test_the_time_of_a_program_that_presents_nothing(self):
        output = self.replay(self.capture("program", "numbers"), "--time", "--full")
        total = float(re.search(r"Time in the library: (\S+) ms", output)[1])
        rows = re.findall(r"^ +(\S+) +\d+  (.+)$", output, re.MULTILINE)
        self.assertAlmostEqual(sum(float(time) for time, _ in rows), total, delta=0.05)
        self.assertIn("waiting for wgpuBufferMapAsync", [name for _, name in rows])
        self.assertIn("Rounds that end in a read-back: 2;", output)

    @needs("compute", "triangle", "mixed_wait", "memory_budget", "coroutines", "matmul")
    def test_the_examples(self):
        for example, count, *arguments in (
                ("compute", 1), ("triangle", 1), ("mixed_wait", r"\d+"), ("memory_budget", r"\d+"),
                ("coroutines", SOME), ("matmul", SOME, "66", "26", "14")):
            with self.subTest(example):
                self.assert_replays(self.capture(example, *arguments), count)

    @needs("demo")
    def test_the_demo_and_its_picture(self):
        self.run_program(path_of("demo"), "own.png", SKUA_CAPTURE="demo.skua")
        output = self.run_program(path_of("skua"), "replay", "demo.skua", "--save-frames", ".")
        self.assertIn("Read-backs: 1 equal, 0 different", output)
        self.assertEqual((self.folder / "readback-00001.png").read_bytes(),
                         (self.folder / "own.png").read_bytes())

    @needs("window")
    def test_a_program_with_a_window(self):
        display = [] if IS_WINDOWS else [HERE.parents[1] / "scripts/with_display.sh", "x11"]
        self.run_program(*display, path_of("window"), "--test", SKUA_CAPTURE="window.skua")
        self.assertRegex(self.run_program(path_of("skua"), "replay", "window.skua"),
                         r"\AReplayed.*\n.*\nFrames presented: \d\d\n\Z")

    @needs("addon")
    def test_javascript_with_mappings_that_are_copied_and_lent(self):
        self.run_program("node", HERE.parents[1] / "bindings/node/test/captured_program.js",
                         SKUA_NODE_ADDON=path_of("addon"), SKUA_CAPTURE="node.skua")
        self.assert_replays((self.folder / "node.skua").read_bytes(), 4)

    @needs("api_test")
    def test_the_tests_of_the_api(self):
        suites = "Compute.*:Copies.*:Errors.*:Scopes.*:Mapping.*:Render.*:Zeroing.*:Ending.*"
        file = self.capture("api_test", f"--gtest_filter={suites}", SKUA_TEST_LAYER="off")
        self.assertRegex(self.replay(file), r"Read-backs: \d{3,} equal, 0 different")


class Files(CaptureTest):
    def test_a_crash_leaves_the_call_that_crashed(self):
        file = self.capture("program", "crash", status=3)
        self.assertRegex(self.replay(file), r"(?s)is cut short after \d+ calls.*3 equal, 0 diff")
        self.assertRegex(self.replay(file, "--list"), r'CreateBuffer.*"fatal".*\n +ErrorRaised')

    def test_a_path_that_cannot_be_written_is_one_error(self):
        output = self.run_program(path_of("program"), "tour", SKUA_CAPTURE="no/such.skua")
        self.assertRegex(output, r"\A.*SKUA_CAPTURE: cannot write to no/such.skua.*no capture\n\Z")

    def test_a_replay_that_is_captured_leaves_its_file_alone(self):
        file = self.capture("program", "numbers")
        self.assertIn("3 equal", self.replay(file, SKUA_CAPTURE="given.skua"))
        self.assertEqual((self.folder / "given.skua").read_bytes(), file)

    @unittest.skipIf(IS_WINDOWS, "it has no fork()")
    def test_a_forked_child_writes_nothing(self):
        # With NVIDIA's driver, the child's exit leaves the parent's device unusable.
        self.enterContext(mock.patch.dict(os.environ, SKUA_ADAPTER="llvmpipe"))
        file = self.capture("program", "fork")
        self.assert_replays(file, 3)
        self.assertNotIn("wgpuBufferRelease(null)", self.replay(file, "--list"))

    @unittest.skipIf(IS_WINDOWS, "it has no fork()")
    def test_a_second_process_gets_a_file_of_its_own(self):
        self.assert_replays(self.capture("program", "spawn", "mistakes"), 1)
        name = re.search(r"is in use, so this capture goes to (made.\d+.skua)", self.output)[1]
        self.assert_replays((self.folder / name).read_bytes(), 3)

    @unittest.skipIf(IS_WINDOWS, "it has no limit on the size of a file")
    def test_a_full_disk_ends_the_capture_and_not_the_program(self):
        file = self.capture("program", "fill-disk", "spin")
        self.assertEqual(self.output.count("the capture ends here"), 1)
        self.assertRegex(self.replay(file), r"(?s)is cut short.*3 equal, 0 different")


class Differences(CaptureTest):
    def test_a_difference_is_told_by_its_call_buffer_and_offset(self):
        file = self.capture("program", "numbers")
        call = re.search(r"(\d+) wgpuBufferGetConstMappedRange", self.replay(file, "--list"))[1]
        wrong = changed(file, struct.pack("<f", 1000), struct.pack("<f", 1250))
        self.assertRegex(self.replay(wrong, status=1),
                         rf'error: call {call} reads back Buffer#\d+ "plain", which differs at '
                         r"offset 4: the f32 is 1000 and was 1250\. .* would have to be 0\.2\n")
        self.assertIn("2 equal, 1 ignored, 0 different", self.replay(wrong, "--ignore", "plain"))

    def test_a_tolerance_knows_the_type_of_each_number(self):
        file = self.capture("program", "numbers")
        for old, new, enough, too_little, *options in (
                (struct.pack("<f", 0.5), struct.pack("<f", 0.5005), "0.001", "0.0001"),
                (struct.pack("<f", 1000), struct.pack("<f", 1000.5), "0.001", "0.0001"),
                (struct.pack("<f", 0.5), struct.pack("<f", float("nan")), None, "1e30"),
                (struct.pack("<I", 77777), struct.pack("<I", 77779), "2", "0.9"),
                (b"\x55\x35", b"\x59\x35", "0.001", "0.0005", "--type", "f16"),
                (b"\x11\x22\x33\x44", b"\x11\x22\x33\x46", "0.01", "0.005"),
                (b"\x11\x22\x33\x44", b"\x13\x22\x33\x44", "2", "1"),
                (b"\x66\x36\x77\x37", b"\x6a\x36\x77\x37", "0.001", "0.0005")):
            with self.subTest(new=new):
                wrong = changed(file, old, new)
                self.replay(wrong, "--tolerance", too_little, *options, status=1)
                if enough:
                    self.assertIn("2 equal, 1 within the tolerance, 0 different",
                                  self.replay(wrong, "--tolerance", enough, *options))

    def test_a_new_error_fails_the_replay(self):
        wrong = changed(self.capture("program", "tour"), b"atomicAdd", b"atomicSum")
        self.assertRegex(self.replay(wrong, status=1),
                         r"error: call \d+, wgpuDeviceCreateShaderModule, has an error that the "
                         r"program did not get: (?s:.*)atomicSum")


class Libraries(CaptureTest):
    @needs("libskua")
    def test_a_shared_skua(self):
        self.assert_replays(self.capture("program", "tour"), 5, "--library", path_of("libskua"))

    @needs("dawn", "wgpu_native")
    def test_a_library_without_skuas_additions(self):
        file = self.capture("program", "tour")
        for library in ("dawn", "wgpu_native"):
            with self.subTest(library):
                output = self.replay(file, "--library", path_of(library))
                self.assertRegex(output, r"\Awarning: .*each is encoded again for each submit\n"
                                         r"Replayed.*\nRead-backs: 5 equal, 0 different")

    @needs("dawn")
    def test_another_library_is_spared_what_the_standard_leaves_undefined(self):
        output = self.replay(self.capture("program", "mistakes"), "--library", path_of("dawn"))
        self.assertIn("wgpuQueueSubmit is skipped: its commands is null", output)

    @needs("dawn")
    def test_the_limits_of_binding_arrays_get_no_warning(self):
        file = self.capture("program", "array-limits", "numbers")
        self.assert_replays(file, 3, "--library", path_of("dawn"))

    @needs("dawn")
    def test_skuas_lists_of_elements_are_named_as_what_another_library_lacks(self):
        self.skip_unless_offered("SkuaBindingArrays")
        file = self.capture("program", "binding-arrays")
        output = self.replay(file, "--library", path_of("dawn"), status=1)
        self.assertRegex(output, "warning: the program asked for features .*: SkuaBindingArrays\n")
        self.assertIn("warning: WGPUSkuaBindingArray is left out of wgpuDeviceCreateBindG", output)

    @needs("dawn_user", "dawn")
    def test_a_program_of_dawns(self):
        file = self.capture("dawn_user")
        self.assertIn("shaders keep their checks unless --trust", self.replay(file))
        self.assert_replays(file, 1, "--trust")
        self.assert_replays(file, 1, "--trust", "--library", path_of("dawn"))

    @needs("wgpu_native_user", "dawn")
    def test_a_program_of_wgpu_natives_has_its_shaders_made_portable(self):
        file = self.capture("wgpu_native_user")
        self.assert_replays(file, 1)
        output = self.replay(file, "--library", path_of("dawn"))
        self.assertRegex(output, r"(?s)rewritten as standard WGSL.*1 equal, 0 different")

    @needs("dawn_user", "wgpu_native_user", "dawn", "wgpu_native")
    def test_a_feature_that_a_drop_in_adds_is_not_missed_on_another_library(self):
        for program, feature in (("dawn_user", "SkuaBindingArrays"),
                                 ("wgpu_native_user", "SkuaMultiDrawIndirect")):
            with self.subTest(program):
                self.skip_unless_offered(feature)
                file = self.capture(program)
                self.assertRegex(self.replay(file, "--list"),
                                 rf"(?s)ImplicitFeature: feature: {feature}\n"
                                 rf".*requiredFeatures: \[{feature}")
                self.assertNotIn(feature, self.replay(file, "--library", path_of("wgpu_native")))
                unmarked = changed(file, b"ImplicitFeature", b"UnknownEvent")
                self.assertRegex(self.replay(unmarked, "--library", path_of("wgpu_native")),
                                 f"(?s)asked for features .*: {feature}\n.*1 equal, 0 different")

    @needs("dawn")
    def test_the_table_of_replay_times(self):
        self.capture("program", "numbers")
        table = self.run_program("python3", HERE.parents[1] / "bench/replays.py", "made.skua",
                                 "--skua", path_of("skua"), "--dawn", path_of("dawn"), "--rounds=1")
        self.assertRegex(table, r"\| made \| whole \| \S+ ms \| \S+ ms \| \d+\.\d\d \|\n")
        self.assertEqual(table.count("3 equal, 0 different"), 2)

    def test_a_file_that_is_no_library(self):
        output = self.replay(self.capture("program"), "--library", "made.skua", status=1)
        self.assertIn("error: cannot use made.skua: ", output)


unittest.main()

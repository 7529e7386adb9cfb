"""Gives `skua replay` a file of version 1: whole, cut short, damaged, forged and from the future.

files/version1.skua is the capture of `captured_program tour mistakes`, and files/window1.skua that
of the example `window --test`. Both must replay in every later release, so never make them again.
"""

import gzip
import re
import struct
import unittest

from captures import (CALL, DEFINITION, END, EVENT, HEADER, HERE, IS_WINDOWS, RETURN, CaptureTest,
                      changed, file_of, path_of, read_png, record, records_of)

FILE = (HERE / "files/version1.skua").read_bytes()
CUTS = 10 if IS_WINDOWS else 150  # Wine is slow to start a program.


def calls_in(text):
    return len(re.findall(r"^ +\d+ wgpu", text, re.MULTILINE))


def with_more(*records):
    """The file, with records after its first device is made. That is Device#4."""
    all_records = records_of(FILE)
    end = next(i for i, each in enumerate(all_records) if b"wgpuDeviceGetQueue" in each)
    return file_of([*all_records[:end], *records, record(END)])


def define(shape, text):
    return record(DEFINITION, shape, text.encode())


class Version1(CaptureTest):
    def test_it_replays(self):
        self.assertIn("6 equal, 0 different", self.replay(FILE))

    def test_it_is_listed_with_its_arguments(self):
        listed = self.replay(FILE, "--list")
        for line in (
                '"staging", usage: MapWrite|CopySrc, size: 32, mappedAtCreation: 1}) -> Buffer#',
                "x: 0, y: 0, width: 2, height: 1, minDepth: 0.25, maxDepth: 1)",
                "{nextInChain: [SkuaCommandBufferReuse{reusable: 1}]}",
                "data: <8 bytes: 74686520 6c617374>", "status: Aborted"):
            self.assertIn(line, listed)
        self.assertNotIn("atomicAdd", listed)
        self.assertIn("atomicAdd", self.replay(FILE, "--list", "--full"))

    def test_presented_frames_are_saved_and_timed_with_no_window(self):
        file = (HERE / "files/window1.skua").read_bytes()
        output = self.replay(file, "--time")
        self.assertRegex(output, r"(?s)Frames presented: 61\n.*\nFrames: 61; the first .* median ")
        self.replay(file[:len(file) // 2], "--save-frames", "out")
        pictures = sorted((self.folder / "out").iterdir())
        self.assertEqual(pictures[0].name, "frame-00001.png")
        self.assertEqual(read_png(pictures[0]), (640, 480, bytes(3 * 640)))
        width, height, row = read_png(pictures[-1], 150)
        self.assertEqual((width, height, row[:3]), (400, 300, bytes(3)))
        self.assertTrue(all(row[600:603]), "the triangle's middle has all three of its colours")

    def test_the_chunks_may_be_any(self):
        self.assertEqual(self.replay(file_of(records_of(FILE)), "--list"),
                         self.replay(FILE, "--list"))


class Cut(CaptureTest):
    def test_each_cut_keeps_the_calls_before_it(self):
        whole = self.replay(FILE, "--list").splitlines()
        counts = []
        for size in range(len(HEADER), len(FILE), len(FILE) // CUTS):
            *lines, warning = self.replay(FILE[:size], "--list").splitlines()
            self.assertIn("is cut short", warning)
            self.assertEqual(lines[:-1], whole[:len(lines)][:-1])
            counts.append(calls_in("\n".join(lines)))
        self.assertEqual(counts, sorted(counts))
        self.assertGreater(len(set(counts)), CUTS // 2)

    def test_it_replays_up_to_the_cut(self):
        counts = []
        for size in [*range(len(HEADER), len(FILE), len(FILE) // 7), len(FILE) - 1]:
            output = self.replay(FILE[:size])
            self.assertIn("is cut short", output)
            counts.append(int(re.search(r"(\d+) equal, 0 different", output)[1]))
        self.assertEqual((counts[0], counts[-1], counts), (0, 6, sorted(counts)))

    def test_a_cut_between_a_call_and_its_error_fails_nothing(self):
        records = records_of(FILE)
        error = next(i for i, each in enumerate(records) if b"ErrorRaised" in each)
        self.assertRegex(self.replay(file_of(records[:error])),
                         r"warning: call \d+, wgpuDeviceCreateBuffer, .* ends too soon .*circular")
        self.replay(file_of([*records[:error], record(END)]), status=1)

    def test_zeros_in_place_of_the_last_chunks_are_a_cut(self):
        for size in (len(HEADER) + 10, len(FILE) // 2, len(FILE)):
            start = FILE[:size].rstrip(b"\0")
            listed = self.replay(start + bytes(len(FILE)), "--list")
            self.assertIn("is cut short", listed)
            self.assertEqual(calls_in(listed), calls_in(self.replay(start, "--list")))


class Damage(CaptureTest):
    def assert_refused(self, file, reason):
        output = self.replay(file, status=1)
        self.assertRegex(output, rf"\Aerror: cannot replay given.skua: .*{reason}.*\n\Z")

    def test_a_changed_byte_anywhere(self):
        for at in [*range(len(HEADER), len(FILE), len(FILE) // CUTS), len(FILE) - 1]:
            self.assert_refused(FILE[:at] + bytes([FILE[at] ^ 4]) + FILE[at + 1:],
                                r"it is damaged at byte \d+, after call \d+: .* wrong checksum")

    def test_each_other_kind_of_file_is_named(self):
        second = len(HEADER) + 24 + struct.unpack_from("<Q", FILE, len(HEADER))[0]
        for file, reason in (
                (b"", "it is empty"),
                (FILE[:10], "cut short inside its header"),
                (b"Dear sir,", "it is not a capture"),
                ((HERE.parent / "trace/version1.json").read_bytes(), "it is a trace"),
                (gzip.compress(FILE), "it is compressed"),
                (HEADER[:12] + struct.pack("<I", 2) + FILE[16:], "version 2 .* a newer Skua"),
                (FILE.replace(b"\n", b"\r\n"), "as if it were text"),
                (FILE.replace(b"\r\n", b"\n"), "as if it were text"),
                (FILE.decode(errors="replace").encode(), "as if it were text"),
                (FILE.decode("latin-1").encode("utf-16"), "as if it were text"),
                (HEADER + FILE[second:], "damaged at byte 16"),
                (FILE + FILE, f"damaged at byte {len(FILE)}")):
            with self.subTest(reason):
                self.assert_refused(file, reason)

    def test_a_forged_file_gets_no_bad_argument_to_the_library(self):
        destroy = define(900, "wgpuTextureDestroy texture:h:Texture")
        label = define(900, "wgpuDeviceSetLabel device:h:Device label:s")
        for records, reason in (
                ([destroy, record(CALL, 900, 4)], "it takes Device#4 for a Texture"),
                ([destroy, record(CALL, 900, 77)], "Texture#77 does not exist"),
                ([label, define(901, "wgpuDeviceRelease device:h:Device"), record(CALL, 901, 4),
                  record(CALL, 900, 4, 0)], "Device#4 does not exist"),
                ([define(900, "wgpuTextureDestroy texture:u")], "texture of .* the wrong type"),
                ([label, record(CALL, 900, 4, 2 + 1000, b"short")], "shorter than its fields"),
                ([define(900, "New items:u[]"), record(CALL, 900, 2**40, 1)], "more values than"),
                ([define(900, "New nextInChain:c"), record(CALL, 900, *[902] * 99)], "too deeply"),
                ([record(CALL, 900)], "the shape 900 is not defined"),
                ([define(900, "New\x1b[2J")], "a name that is none")):
            with self.subTest(reason):
                self.assert_refused(with_more(*records), reason)

    def test_text_from_the_file_cannot_drive_the_terminal(self):
        listed = self.replay(changed(FILE, b"staging", b"\x1b[2J\xff\n."), "--list")
        self.assertIn('label: "\\u001b[2J\ufffd\\u000a."', listed)

    def test_a_missing_file_and_a_bad_command_line(self):
        skua = path_of("skua")
        self.assertIn("cannot replay absent: No such file",
                      self.run_program(skua, "replay", "absent", status=1))
        for options in (["--tolerance", "-1"], ["--tolerance", "nan"], ["--type", "f8"],
                        ["--list", "--time"]):
            self.replay(FILE, *options, status=2)


class Elsewhere(CaptureTest):
    def test_the_rows_of_a_later_table_are_listed_and_skipped(self):
        file = with_more(
            define(900, "wgpuDeviceSkuaCreateWonder device:h:Device size:i >result:h:SkuaWonder"),
            define(901, "WonderSeen where:f"),
            record(CALL, 900, 4, 5), record(RETURN, 900, 6, 5), record(EVENT, 901, 6, bytes(4)))
        self.assertIn("wgpuDeviceSkuaCreateWonder(Device#4, size: -3) -> SkuaWonder#5",
                      self.replay(file, "--list"))
        self.assertIn("wgpuDeviceSkuaCreateWonder is skipped: only a newer Skua", self.replay(file))

    def test_a_struct_is_known_by_its_former_name(self):
        file = with_more(define(900, "SkuaConservativeState enabled:u"),
                         define(901, "New nextInChain:c"), record(CALL, 901, 902, 1, 0))
        self.assertIn("SkuaConservativeRasterizationState{enabled: 1}", self.replay(file, "--list"))

    def test_what_the_adapter_lacks_is_named_and_the_rest_replays(self):
        file = file_of([
            define(1, "wgpuCreateInstance >result:h:Instance"),
            define(2, "wgpuInstanceEnumerateAdapters instance:h:Instance >result:h:Adapter"),
            define(3, "Limits maxBindGroups:u minUniformBufferOffsetAlignment:u"),
            define(4, "DeviceDescriptor requiredFeatures:u[]:FeatureName requiredLimits:t*:Limits"),
            define(5, "wgpuAdapterRequestDevice adapter:h:Adapter descriptor:t*:DeviceDescriptor"),
            record(CALL, 1), record(RETURN, 1, 1, 2), record(CALL, 2, 2), record(RETURN, 2, 2, 3),
            record(CALL, 5, 3, 1, 1, 1, 0x534B7777, 1, 999, 1), record(END)])
        output = self.replay(file)
        self.assertRegex(output, "warning: the program asked for features that .*: 0x534b7777\n")
        self.assertRegex(output, r"limits that .*: maxBindGroups is \d+ and not 999, "
                                 r"minUniformBufferOffsetAlignment is \d+ and not 1\b")


unittest.main()

"""`skua trace`, on good and bad files. The argument is the skua command.

version1.json is part of a trace of the demo, in the first format. Never change it: every later
`skua trace` must read it.
"""

import json
import subprocess
import sys
import unittest
from pathlib import Path

SKUA = sys.argv.pop(1)
HERE = Path(__file__).parent
STORED = (HERE / "version1.json").read_bytes()
SUMMARY = (HERE / "version1.txt").read_text()
HEADER = {"ph": "M", "name": "skua_trace", "args": {"version": 1}}


def trace(*args, data=b""):
    result = subprocess.run([SKUA, "trace", *args], input=data, capture_output=True, check=False)
    return result.returncode, result.stdout.decode(), result.stderr.decode()


def encode(*events):
    return json.dumps(events).encode()


def gpu_pass(name, **changes):
    return {"ph": "X", "cat": "gpu", "name": name, "ts": 0, "dur": 1500,
            "args": {"kind": "compute pass"}} | changes


class Summary(unittest.TestCase):
    def test_a_stored_trace_of_version_1_is_read(self):
        self.assertEqual(trace(HERE / "version1.json"), (0, SUMMARY, ""))

    def test_its_figures_are_the_sums_of_the_events(self):
        advances = [event["dur"] / 1000 for event in json.loads(STORED)
                    if (event.get("cat"), event["name"]) == ("gpu", "advance")]
        row = (f"{sum(advances):.3f} +{len(advances)} +{sum(advances) / len(advances):.3f} +"
               f'{max(advances):.3f}  compute pass "advance"')
        self.assertRegex(trace("-", data=STORED)[1], rf"longest ms\n +{row}\n")

    def test_top_limits_each_table(self):
        text = trace("--top", "1", "-", data=STORED)[1]
        self.assertIn('compute pass "advance"\n  and 6 more\n', text)
        self.assertEqual(text.count("wait for"), 2)
        self.assertEqual(trace("--top", "0", "-")[0], 2)

    def test_passes_with_no_label_go_by_their_last_pipeline(self):
        passes = [gpu_pass(name, args={"kind": "compute pass", "lastPipeline": pipeline})
                  for name, pipeline in [("compute pass", "add"), ("compute pass", "mul"),
                                         ("compute pass", "mul"), ("step", "add"), ("step", "mul")]]
        text = trace("-", data=encode(HEADER, *passes))[1]
        for count, name in [(1, 'with pipeline "add"'), (2, 'with pipeline "mul"'), (2, '"step"')]:
            self.assertRegex(text, rf" {count} +1.500 +1.500  compute pass {name}\n")

    def test_other_tools_may_have_saved_the_file(self):
        events = json.loads(STORED)
        foreign = {"ph": "X", "cat": "game", "name": "tick", "ts": 1, "dur": 2, "args": [[[[[]]]]]}
        for data in [b"\xef\xbb\xbf" + STORED, STORED.replace(b"\n", b"\r\n"),
                     json.dumps(events[::-1], indent=2, sort_keys=True).encode(),
                     json.dumps({"a": [{"ph": "X"}], "traceEvents": events, "z": {}}).encode(),
                     encode(*events, foreign, {"ph": "i"})]:
            self.assertEqual(trace("-", data=data), (0, SUMMARY, ""))

    def test_a_trace_that_is_cut_short_is_read_up_to_there(self):
        status, text, warning = trace("-", data=STORED[:STORED.index(b"wait for map")])
        self.assertEqual(status, 0)
        self.assertIn("Passes on the GPU: 12,", text)
        self.assertIn("cut short", warning)

    def test_labels_cannot_drive_the_terminal(self):
        label = 'a\x1b[2J\n\x00\x9b\u202e"größe"'
        data = encode(HEADER, gpu_pass(label), {"ph": "M", "name": "process_name",
                                                "args": {"name": "\x07"}})
        text = trace("-", data=data)[1]
        self.assertIn(r'compute pass "a\u001b[2J\u000a\u0000\u009b\u202e\"größe\""', text)
        self.assertTrue(text.replace("\n", "").isprintable())


class BadFiles(unittest.TestCase):
    def expect_error(self, reason, path="-", data=b""):
        status, text, error = trace(path, data=data)
        self.assertEqual((status, text), (1, ""), data[:100])
        self.assertIn(f"error: cannot read {path}: {reason}", error)

    def test_what_is_no_file(self):
        self.expect_error("No such file or directory", "absent.json")
        self.expect_error("it is a directory", str(HERE))

    def test_what_is_no_json(self):
        self.expect_error("it is empty")
        for data in [b"hello", b"\x89PNG\r\n", STORED.decode().encode("utf-16"), b"[" * 1_000_000,
                     STORED.replace(b"scatter", b"\xff"), STORED + STORED]:
            self.expect_error("it is not JSON in UTF-8: the first fault is at byte", data=data)
        self.expect_error("it has a number that is too large", data=b"[1e999]")

    def test_what_is_no_trace(self):
        for data in [b"[]", b"{}", b"7", b'[1, "a", [], null]', encode(gpu_pass("a", ts=None))]:
            self.expect_error("it is not a trace that Skua wrote", data=data)

    def test_a_later_format(self):
        self.expect_error("its format is version 2, and this skua reads up to version 1",
                          data=encode(HEADER | {"args": {"version": 2}}, gpu_pass(7)))

    def test_a_bad_event_is_named(self):
        for event, reason in [(gpu_pass("a", dur=-1), '"dur" must be a number'),
                              (gpu_pass("a", ts="0"), '"ts" must be a number'),
                              (gpu_pass(7), '"name" must be a string'),
                              (gpu_pass("a", args=3), '"kind" must be a string')]:
            self.expect_error(f"event 3: {reason}", data=encode(HEADER, gpu_pass("good"), event))


unittest.main()

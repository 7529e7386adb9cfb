"""`skua trace`, on good and bad files. The argument is the skua command.

version1.json is part of a trace of the demo, in the first format. The two files of version 2 are
traces of examples/slow_kernel.c. Never change them: every later `skua trace` must read them.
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
HEADER_2 = HEADER | {"args": {"version": 2}}


def trace(*args, data=b""):
    result = subprocess.run([SKUA, "trace", *args], input=data, capture_output=True, check=False)
    return result.returncode, result.stdout.decode(), result.stderr.decode()


def encode(*events):
    return json.dumps(events).encode()


def gpu_pass(name, **changes):
    return {"ph": "X", "cat": "gpu", "name": name, "ts": 0, "dur": 1500,
            "args": {"kind": "compute pass"}} | changes


def event(category, name, start, length, thread=1, **arguments):
    """Its times are in milliseconds."""
    return {"ph": "X", "cat": category, "name": name, "tid": thread, "ts": 1000 * start,
            "dur": 1000 * length, "args": {"device": 1} | arguments}


def compute_pass(start, length, uses, **arguments):
    return event("gpu", "compute pass", start, length, kind="compute pass",
                 pipelines={f"x#y #{number}": count for number, count in uses.items()}, **arguments)


def pipeline(number, label, time=0):
    return {"ph": "M", "name": "skua_pipeline", "ts": time,
            "args": {"pipeline": number, "kind": "compute pipeline", "label": label,
                     "entryPoints": "main", "module": "kernels"}}


def summary(*events, options=()):
    """With one space between columns."""
    text = trace(*options, "-", data=encode(HEADER_2, *events))[1]
    return "".join(" ".join(line.split()) + "\n" for line in text.splitlines())


class Pipelines(unittest.TestCase):
    NAMES = [pipeline(1, "add"), pipeline(2, "mul")]

    def test_only_a_pass_of_one_pipeline_is_that_pipelines_time(self):
        text = summary(*self.NAMES, compute_pass(0, 9, {1: 3, 2: 5}), compute_pass(9, 1, {1: 2}))
        self.assertIn("share\n9.000 1 9000.000 90% not known: compute passes of several pipelines\n"
                      '1.000 2 500.000 10% compute pipeline "add", without its 3 uses below\n',
                      text)
        self.assertIn('uses\n5 compute pipeline "mul"\n3 compute pipeline "add"\n'
                      "For the time of each, trace again with SKUA_TRACE_DETAIL=dispatches.", text)
        self.assertIn("9.000 0 compute pass of several pipelines\n", text)
        self.assertIn('1.000 0 compute pass of pipeline "add"\n', text)

    def test_the_times_of_dispatches_take_the_place_of_their_passes(self):
        text = summary(*self.NAMES, compute_pass(0, 9, {1: 2, 2: 1}, itemised=1),
                       compute_pass(9, 5, {2: 1}, itemised=1),
                       *[event("gpu.dispatch", "", start, length, pipeline=number)
                         for start, length, number in [(0, 1, 1), (1, 4, 2), (5, 1, 1), (9, 2, 2)]])
        self.assertIn('share\n6.000 2 3000.000 75% compute pipeline "mul"\n'
                      '2.000 2 1000.000 25% compute pipeline "add"\n', text)
        self.assertNotIn("trace again", text)

    def test_a_multi_draw_counts_as_its_draws(self):
        self.assertIn("3.000 6 500.000 100%", summary(event("gpu.draw", "", 0, 2, draws=5),
                                                      event("gpu.draw", "", 2, 1)))

    def test_a_pipeline_shows_its_number_unless_its_last_label_is_enough(self):
        text = summary(pipeline(1, ""), pipeline(2, "twin"), pipeline(3, "twin"),
                       pipeline(4, "new", 5), pipeline(4, "old"),
                       *[compute_pass(0, number, {number: 1}) for number in [1, 2, 3, 4]])
        for name in ['#1 (main in "kernels")', '"twin" #2', '"twin" #3', '"new"']:
            self.assertIn(f"% compute pipeline {name}\n", text)


class Totals(unittest.TestCase):
    def test_the_gpu_is_idle_where_it_has_neither_passes_nor_copies(self):
        text = summary(compute_pass(100, 2, {}, barriers=3), compute_pass(108, 2, {}, barriers=4),
                       event("gpu.copy", "big", 103, 2, kind="copy to buffer", bytes=3 << 20,
                             barriers=1),
                       event("gpu.group", "all", 100, 10, kind="debug group", barriers=8),
                       compute_pass(0, 1, {}, device=2))
        self.assertIn("GPU 1: idle for 40% of the 10.000 ms", text)
        self.assertIn("GPU 2: idle for 0% of the 1.000 ms", text)
        self.assertIn("Barriers: 8\n", text)
        self.assertIn('2.000 1 2.000 2.000 3.000 copy to buffer "big"', text)

    def test_top_limits_the_devices_to_the_busiest(self):
        text = summary(*[compute_pass(0, n, {}, device=n) for n in [1, 2, 3]], options=["--top=1"])
        self.assertIn("MiB\nGPU 3: idle for 0% of the 3.000 ms from its first work to its last\n"
                      "and 2 more devices", text)

    def test_each_stall_names_what_fills_most_of_it(self):
        text = summary(event("compile", "long", 0, 100, kind="shader"),
                       *(event("gpu", name, start, length, kind="compute pass")
                         for name, start, length in (("c", 104, 2), ("b", 101, 3), ("c", 106, 3))),
                       *(event("wait", "wait for map", start, length, thread=start)
                         for start, length in ((10, 5), (100, 10), (103, 1), (90, 20), (200, 2))))
        self.assertIn("""\
20.000 90.000 wait for map, 50% of it during shader "long"
10.000 100.000 wait for map, 50% of it during compute pass "c"
5.000 10.000 wait for map, 100% of it during shader "long"
2.000 200.000 wait for map
1.000 103.000 wait for map, 100% of it during compute pass "b"
""", text)

    def test_a_debug_group_inside_another_is_not_counted_twice(self):
        text = summary(event("gpu.group", "outer", 0, 4, kind="debug group"),
                       event("gpu.group", "inner", 0, 3, kind="debug group", within="outer"))
        self.assertIn("Debug groups on the GPU: 2, taking 4.000 ms", text)
        self.assertIn('3.000 0 debug group "inner" in "outer"', text)

    def test_a_call_has_its_own_time_and_that_of_its_short_fellows(self):
        short = {"ph": "i", "name": "short calls", "ts": 0,
                 "args": {"wgpuA": [9, 500_000, 9], "wgpuC": [1000, 2_000_000, 20]}}
        text = summary(event("api", "wgpuA", 0, 20), event("wait", "wait for map", 0, 10),
                       event("callback", "callback", 12, 5), event("api", "wgpuB", 13, 1),
                       event("api", "wgpuB", 1, 2, thread=2), short)
        self.assertIn("API calls: 1012\n", text)
        self.assertIn("share\n5.500 10 550.000 52% wgpuA\n3.000 2 1500.000 29% wgpuB\n"
                      "~2.000 1000 2.000 19% wgpuC\nA time with ~ is estimated", text)


class Frames(unittest.TestCase):
    # Submit n is at 10n ms. The odd ones have a pass of n ms, and the even ones have none.
    WORK = [*[event("submit", "submit", 10 * n, 0, serial=n) for n in range(1, 7)],
            *[compute_pass(10 * n, n, {1: 4}, serial=n, barriers=2) for n in [1, 3, 5]]]

    def frames(self, *events):
        return summary(*self.WORK, *events, options=["--frames"])

    def test_a_present_ends_a_frame(self):
        text = self.frames(event("wait", "wait for present", 20, 2, serial=2),
                           event("compile", "late", 25, 3, kind="shader module"),
                           event("wait", "wait for present", 61, 1, serial=6))
        self.assertIn("Frames of GPU 1: 2, each ended by a present", text)
        self.assertIn("barriers\n1 10.000 12.000 1.000 92% 2.000 0.000 2 1 4 2\n"
                      "2 22.000 40.000 8.000 80% 1.000 3.000 4 2 8 4\n", text)

    def test_with_no_present_the_result_of_a_new_pass_does(self):
        text = self.frames(*[event("callback", "map callback", 10 * n + 8, 0, serial=n)
                             for n in range(1, 7)])
        self.assertIn("Frames of GPU 1: 3, each ended by the result of a pass", text)
        self.assertIn("\n2 18.000 20.000 3.000 85% 0.000 0.000 2 1 4 2\n", text)

    def test_with_one_result_at_the_end_each_submit_of_a_pass_does(self):
        self.assertIn("Frames of GPU 1: 3, each ended by the submit of a pass",
                      self.frames(event("callback", "map callback", 70, 0, serial=6)))

    def test_the_summary_has_the_longest_and_the_median(self):
        presents = [event("wait", "wait for present", n * n, 0, serial=n) for n in range(1, 10)]
        self.assertRegex(summary(*presents, options=["--top", "1"]),
                         r"barriers\n9 64.000 17.000 .*\n5 16.000 9.000 .* median\nand 7 more")


class Summary(unittest.TestCase):
    def test_stored_traces_of_version_2_are_read_in_any_order(self):
        for name in ["version2", "version2_dispatches"]:
            expected = (0, (HERE / f"{name}.txt").read_text(), "")
            self.assertEqual(trace(HERE / f"{name}.json"), expected)
            events = json.loads((HERE / f"{name}.json").read_bytes())
            self.assertEqual(trace("-", data=encode(*events[::-1])), expected)

    def test_a_stored_trace_of_version_1_is_read(self):
        self.assertEqual(trace(HERE / "version1.json"), (0, SUMMARY, ""))

    def test_its_figures_are_the_sums_of_the_events(self):
        advances = [each["dur"] / 1000 for each in json.loads(STORED)
                    if (each.get("cat"), each["name"]) == ("gpu", "advance")]
        row = (f"{sum(advances):.3f} +{len(advances)} +{sum(advances) / len(advances):.3f} +"
               f'{max(advances):.3f}  compute pass "advance"')
        self.assertRegex(trace("-", data=STORED)[1], rf"longest ms\n +{row}\n")

    def test_top_limits_each_table(self):
        text = trace("--top", "1", "-", data=STORED)[1]
        self.assertIn('compute pass "advance"\n  and 6 more\n', text)
        self.assertEqual(text.count("wait for"), 2)
        self.assertEqual(trace("--top", "0", "-")[0], 2)

    def test_version_1_blames_no_pass_on_its_last_pipeline(self):
        passes = [gpu_pass(name, args={"kind": "compute pass", "lastPipeline": pipeline})
                  for name, pipeline in [("compute pass", "add"), ("compute pass", "mul"),
                                         ("compute pass", "mul"), ("step", "add"), ("step", "mul")]]
        text = trace("-", data=encode(HEADER, *passes))[1]
        self.assertRegex(text, r' 3 +1.500 +1.500  compute pass\n.* 2 .*  compute pass "step"\n')
        self.assertNotRegex(text, "add|mul")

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

    @unittest.skipIf(SKUA.endswith(".exe") or not Path("/dev/full").exists(), "no /dev/full")
    def test_a_full_disk_for_the_summary(self):
        with open("/dev/full", "wb") as full:
            result = subprocess.run([SKUA, "trace", "-"], input=STORED, stdout=full,
                                    stderr=subprocess.PIPE, check=False)
        self.assertEqual((result.returncode, result.stderr.decode()),
                         (1, "error: cannot write the output: No space left on device\n"))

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
        self.expect_error("its format is version 3, and this skua reads up to version 2",
                          data=encode(HEADER | {"args": {"version": 3}}, gpu_pass(7)))

    def test_a_bad_event_is_named(self):
        for bad, reason in [(gpu_pass("a", dur=-1), '"dur" must be a number'),
                            (gpu_pass("a", ts="0"), '"ts" must be a number'),
                            (gpu_pass(7), '"name" must be a string'),
                            (gpu_pass("a", args=3), '"kind" must be a string'),
                            (compute_pass(0, 1, {"\x1b": 1}), r'the pipeline "x#y #\u001b" has'),
                            (compute_pass(0, 1, {1: "2"}), '"x#y #1" must be a number'),
                            (compute_pass(0, 1, {}, serial=1e30), '"serial" is too large'),
                            ({"ph": "i", "name": "short calls", "ts": 0, "args": {"f": [1]}},
                             '"f" must be three numbers')]:
            self.expect_error(f"event 3: {reason}", data=encode(HEADER, gpu_pass("good"), bad))


unittest.main()

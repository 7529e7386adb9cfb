"""The trace file, however a program ends and wherever it goes. The argument is program.c, built."""

import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop(1)
IS_WINDOWS = PROGRAM.endswith(".exe")


def count(path, name):
    """The events with this name, and the calls that have none."""
    return sum(event["args"].get(name, [0])[0] if event["name"] == "short calls"
               else event["name"] == name for event in json.loads(path.read_bytes()))


class File(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.path = self.folder / "trace é水.json"

    def trace(self, *steps, status=0, path=None, before=None, detail="", limit=""):
        environment = os.environ | {"SKUA_TRACE": str(self.path if path is None else path),
                                    "SKUA_LOG": "", "MESA_SHADER_CACHE_DISABLE": "true",
                                    "LSAN_OPTIONS": "detect_leaks=0", "SKUA_TRACE_DETAIL": detail,
                                    "SKUA_TRACE_MAX_SIZE": limit}
        result = subprocess.run([PROGRAM, *steps], env=environment, cwd=self.folder, text=True,
                                capture_output=True, check=False, preexec_fn=before, timeout=200)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def test_it_replaces_a_longer_file(self):
        self.path.write_text("x" * 1_000_000)
        self.assertNotIn("skua:", self.trace("3").stderr)
        self.assertEqual(count(self.path, "work"), 3)
        self.assertEqual(count(self.path, "wgpuInstanceRelease"), 1)

    def test_an_exit_that_releases_nothing_loses_nothing(self):
        self.trace("3", "call", "exit")
        self.assertEqual(count(self.path, "work"), 3)
        self.assertEqual(count(self.path, "wgpuDeviceHasFeature"), 1)

    def test_a_crash_leaves_all_the_work_that_was_waited_for(self):
        self.trace("3", "kill", status=9 if IS_WINDOWS else -signal.SIGKILL)
        for name in ["work", "wgpuQueueSubmit", "work done callback"]:
            self.assertEqual(count(self.path, name), 3, name)

    def test_memory_does_not_grow_with_the_trace(self):
        before, after = self.trace("50", "call", "memory", "calls", "memory",
                                   detail="calls").stdout.split()
        self.assertGreater(self.path.stat().st_size, 16 << 20)
        self.assertLess(int(after) - int(before), 4 << 10)

    @unittest.skipIf(IS_WINDOWS, "there is no fork")
    def test_a_forked_child_stays_out_of_the_file(self):
        self.trace("2", "fork", "1")
        self.assertEqual(count(self.path, "work"), 3)
        self.assertEqual(count(self.path, "wgpuDeviceHasFeature"), 0)

    def test_a_second_process_gets_a_file_of_its_own(self):
        log = self.trace("2", "spawn", "1").stderr
        [other] = self.folder.glob("trace é水.*.json")
        self.assertIn(f"is in use, so this trace goes to {other}", log)
        self.assertEqual((count(self.path, "work"), count(other, "work")), (3, 5))

    def test_a_path_that_cannot_be_written_is_one_line_and_the_program_goes_on(self):
        os.mkfifo(self.folder / "pipe")
        cases = [("no/such.json", "No such file or directory"),
                 (".", "Permission denied" if IS_WINDOWS else "Is a directory"),
                 ("x" * 5000, "File name too long")]
        if not IS_WINDOWS:
            cases += [("/dev/full", "No space left on device"),
                      ("pipe", "it is not a regular file")]
        for path, reason in cases:
            log = self.trace("2", path=path).stderr
            self.assertEqual(log.count("skua:"), 1)
            self.assertIn(f"cannot write to {path}: {reason}; there will be no trace", log)

    @unittest.skipIf(IS_WINDOWS, "there is no limit on the size of files")
    def test_a_write_that_fails_later_leaves_a_whole_file(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_000, 5_000_000))

        log = self.trace("3", "calls", "3", before=limit_file_size, detail="calls").stderr
        self.assertEqual(log.count("File too large; the trace ends here"), 1)
        self.assertEqual(count(self.path, "work"), 3)

    def test_short_calls_are_counted_and_take_little_room(self):
        self.trace("calls", "exit")
        self.assertEqual(count(self.path, "wgpuDeviceHasFeature"), 200_000)
        self.assertLess(self.path.stat().st_size, 1 << 20)

    def test_the_details_are_a_list_in_any_case(self):
        for detail in ["calls", " Draws, CALLS ,", "all"]:
            self.assertNotIn("skua:", self.trace("call", detail=detail).stderr)
            names = [event["name"] for event in json.loads(self.path.read_bytes())]
            self.assertIn("wgpuDeviceHasFeature", names)
            self.assertNotIn("short calls", names)

    def test_an_unknown_detail_is_a_warning_that_lists_the_words(self):
        log = self.trace("1", detail="kernels,dispatches").stderr
        self.assertIn('"kernels" is ignored; the words are calls, dispatches, draws and all', log)
        self.assertIn(b'"itemised"', self.path.read_bytes())

    def test_at_its_limit_the_file_is_cut_and_whole(self):
        for limit, size in [("4096", 4096), ("100k", 100 << 10), (" 1 MiB", 1 << 20)]:
            log = self.trace("1", "calls", "3", detail="calls", limit=limit).stderr
            self.assertEqual(log.count("skua:"), 1)
            self.assertIn(f"has reached its limit of {size} bytes, so the trace is cut here", log)
            self.assertTrue(size - 1000 < self.path.stat().st_size <= size)
            last = json.loads(self.path.read_bytes())[-1]
            self.assertEqual((last["name"], last["args"]), ("skua_trace_cut", {"maxSize": size}))

    def test_a_limit_that_is_no_size_is_a_warning(self):
        for limit in ["lots", "-1", "0", "100", "1.5G", "5X", "99999999999999G", "9" * 30]:
            log = self.trace("1", limit=limit).stderr
            self.assertIn(f'SKUA_TRACE_MAX_SIZE: "{limit}" is ignored', log)
            self.assertEqual(count(self.path, "work"), 1)
        self.assertNotIn("skua:", self.trace("1", limit="unlimited").stderr)

    def test_an_empty_variable_means_no_trace(self):
        self.assertNotIn("skua:", self.trace("1", path="").stderr)
        self.assertEqual(list(self.folder.iterdir()), [])


unittest.main()

"""Programs that end while the library is busy. The argument is exiting_program.c, built.

They run under the validation layer, which crashes when it is called after its destructors. A
handler that is registered before "start" runs after those.
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop(1)
# Only an exit of the main thread is sure to stop the work before a destructor that the driver has
# just registered. So before any other, the driver has compiled and run its first shaders.
WARM_START = "start warm-up"
ENDINGS = [("start", ""), (WARM_START, "exit-on-thread"), (WARM_START, "exit-in-queue-callback"),
           (WARM_START, "exit-in-pipeline-callback")]
NO_LAYER = {"VK_INSTANCE_LAYERS": ""}


class Exit(unittest.TestCase):
    def expect(self, steps, lines, variables=None):
        # An early kernel has the layer register destructors at any moment, even after a handler.
        environment = os.environ | {"MESA_SHADER_CACHE_DISABLE": "true",
                                    "SKUA_WORKAROUNDS": "-compile_kernels_early",
                                    "LSAN_OPTIONS": "detect_leaks=0"} | (variables or {})
        with self.subTest(steps):
            result = subprocess.run([PROGRAM, *steps.split()], env=environment, text=True,
                                    capture_output=True, check=False, timeout=100)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertNotIn("Validation Error", result.stdout)
            printed = [line for line in result.stdout.splitlines() if line in lines]
            self.assertEqual(printed, lines, result.stdout)

    def test_threads_stay_out_of_the_driver_and_of_callbacks(self):
        for start, ending in ENDINGS:
            self.expect(f"later-linger {start} count compile {ending}", ["0 callbacks"])
        for start, ending in ENDINGS[:2]:
            self.expect(f"later-linger {start} count-forever {ending}", ["0 callbacks"])

    @unittest.skipIf(PROGRAM.endswith(".exe"), "the latest handler runs first there, always")
    def test_threads_stop_though_the_main_thread_never_called_the_library(self):
        self.expect("work-on-thread later-linger", ["0 callbacks"])

    def test_threads_that_resume_in_a_slow_handler_do_not_reach_what_is_gone(self):
        self.expect("later-dawdle start count notify compile-many", ["dawdled"])

    def test_a_late_handler_can_wait_for_a_write_that_was_never_submitted(self):
        for variables in [{}, NO_LAYER]:
            self.expect("later-release later-await-queue start write", ["idle", "released"],
                        variables)

    def test_a_device_that_a_callback_released_may_still_be_ending(self):
        self.expect("later-linger start count release-in-callback", ["0 callbacks"])

    def test_a_handler_can_wait_for_futures_and_release_everything(self):
        handlers = "later-release later-await-pipelines later-await-queue"
        lines = ["idle", "compiled", "released"]
        for start, ending in ENDINGS[::2]:
            self.expect(f"{handlers} {start} count compile {ending}", lines)
            self.expect(f"{start} count compile {handlers} later-read {ending}",
                        ["counted 20000", *lines])
        for workarounds in ["", "skip_calls_at_exit"]:
            self.expect(f"{handlers} start count compile", lines,
                        NO_LAYER | {"SKUA_WORKAROUNDS": workarounds})

    def test_a_handler_can_release_a_device_that_is_still_working(self):
        self.expect("start later-linger later-release later-submit-many", ["released"])

    def test_a_late_handler_that_makes_a_bind_group_does_not_reach_what_is_gone(self):
        self.expect("later-bind start bind", ["bound", "bound"])

    def test_a_program_may_end_while_kernels_are_compiled_early(self):
        early = {"SKUA_WORKAROUNDS": "compile_kernels_early"}
        self.expect("later-linger start", ["0 callbacks"], early)
        self.expect("start release", ["released"], early)
        self.expect("later-release start", ["released"], early)

    def test_a_handler_can_start_new_work(self):
        self.expect("later-linger start count read later-read later-spin later-notify later-count",
                    ["counted 20000", "called back", "counted 20000", "0 callbacks"])

    def test_a_handler_can_wait_for_a_callback_without_calling_the_library(self):
        self.expect("later-spin start count notify", ["called back"])

    @unittest.skipIf(PROGRAM.endswith(".exe"), "there is no fork")
    def test_a_forked_child_exits_and_leaves_its_parent_working(self):
        # The layer's own destructors may wait in the child for threads that only the parent has.
        # Those of NVIDIA's driver crash the child.
        safe = NO_LAYER | {"SKUA_ADAPTER": "llvmpipe"}
        self.expect("start count compile exit-in-child read", ["child 0", "counted 20000"], safe)
        self.expect("later-release start count compile exit-in-child read",
                    ["released", "child 0", "counted 20000", "released"], safe)
        self.expect("later-release start exit-in-child", ["released", "child 0", "released"],
                    safe | {"SKUA_WORKAROUNDS": "compile_kernels_early"})

    def test_the_trace_and_the_cache_have_the_work_that_was_under_way(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        trace, cache = folder / "trace.json", folder / "cache"
        self.expect("start count compile", [],
                    NO_LAYER | {"SKUA_TRACE": str(trace), "SKUA_CACHE_DIR": str(cache)})
        events = json.loads(trace.read_bytes())
        self.assertIn("counting", [event["name"] for event in events])
        compiled = [event for event in events if event.get("cat") == "compile"
                    and event["args"]["kind"] == "compute pipeline"]
        self.assertGreater(len(compiled), 1)
        self.assertEqual([file.suffix for file in cache.iterdir()],
                         [".skua-pipeline"] * len(compiled))


unittest.main()

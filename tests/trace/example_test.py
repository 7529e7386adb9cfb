"""From a program to its summary. The arguments are the skua command and examples/slow_kernel.c,
built. Its kernel "rank" does thousands of times the work of the others, and is not the last."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SKUA, PROGRAM = sys.argv.pop(1), sys.argv.pop(1)


class SlowKernel(unittest.TestCase):
    def summary(self, **variables):
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "trace.json"
        subprocess.run([PROGRAM], env=os.environ | {"SKUA_TRACE": str(path)} | variables,
                       capture_output=True, check=True)
        return subprocess.check_output([SKUA, "trace", "--top", "100", path], text=True)

    def test_the_default_trace_blames_no_pipeline_and_says_what_to_do(self):
        text = self.summary(SKUA_TRACE_DETAIL="")
        self.assertRegex(text, r"share\n.* 5 .* 100%  not known: compute passes of several")
        self.assertRegex(text, r'uses\n +30  compute pipeline "shift"\n')
        self.assertIn("trace again with SKUA_TRACE_DETAIL=dispatches.", text)
        self.assertRegex(text, r'barriers\n.*  debug group "order"\n.*  debug group "adjust"\n')
        self.assertRegex(text, r" 40 .*  wgpuComputePassEncoderDispatchWorkgroups\n")
        self.assertIn("Frames of GPU 1: 5, each ended by the result of a pass", text)

    def test_with_a_time_for_each_dispatch_the_slow_kernel_comes_first(self):
        text = self.summary(SKUA_TRACE_DETAIL="dispatches")
        self.assertRegex(text, r'share\n +\S+ +5 .*  compute pipeline "rank"\n')
        self.assertNotIn("not known", text)

    def test_the_number_of_calls_does_not_depend_on_the_detail(self):
        counts = [re.search(r"API calls: \d+", self.summary(SKUA_TRACE_DETAIL=detail))[0]
                  for detail in ["", "calls"]]
        self.assertEqual(counts[0], counts[1])

    def test_the_summary_says_that_a_trace_was_cut(self):
        self.assertIn("cut there, at its limit of 8.0 KiB", self.summary(SKUA_TRACE_MAX_SIZE="8K"))


unittest.main()

"""bench/run.py, over stand-in programs whose "library" is a script that says what happens."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

RUNNER = Path(__file__).parents[2] / "bench/run.py"

PROGRAM = r"""#!/bin/sh
library=$2
shift 4
for workload; do
  . "$library"
  printf 'value\t%s\t%s\npassed\t%s\t\n' "$workload" "$value" "$workload"
done
"""


def run(skua, dawn):
    with tempfile.TemporaryDirectory() as folder:
        build = Path(folder)
        for name, text in [("bench/bench_webgpu", PROGRAM), ("bench/bench_vulkan", ""),
                           ("src/libskua.so", skua), ("dawn.node", dawn)]:
            (build / name).parent.mkdir(exist_ok=True)
            (build / name).write_text(text)
            (build / name).chmod(0o755)
        result = subprocess.run([RUNNER, "--build", build, "--dawn", build / "dawn.node",
                                 "large-write", "matrix-product"],
                                capture_output=True, text=True, check=False)
        rows = json.loads((build / "bench.json").read_text())["implementations"]["rows"]
        return result, {row["name"]: row["results"] for row in rows}


class Runner(unittest.TestCase):
    def test_gives_ratios_and_names_the_missing_peer(self):
        result, rows = run("value=4", "value=10")
        self.assertEqual(result.returncode, 0)
        self.assertEqual(rows["large-write"]["Dawn"]["rounds"], [10, 10, 10])
        self.assertEqual(rows["large-write"]["Dawn"]["ratio"], 2.5)
        self.assertRegex(result.stdout, r"4\.00 ±0% +10\.0 ±0% 2\.50×")
        self.assertIn("wgpu-native was left out", result.stdout)

    def test_a_peer_that_dies_loses_only_that_workload(self):
        result, rows = run("value=4", 'value=8; [ "$workload" != large-write ] || exit 134')
        self.assertEqual(result.returncode, 0)
        self.assertIn("Dawn failed large-write: exit status 134", result.stdout)
        self.assertNotIn("Dawn", rows["large-write"])
        self.assertEqual(rows["matrix-product"]["Dawn"]["median"], 8)

    def test_a_wrong_result_on_skua_fails_the_run(self):
        result, _ = run(r"printf 'failed\t%s\twrong sum\n' $workload; exit 1", "value=8")
        self.assertEqual(result.returncode, 1)
        self.assertIn("Skua failed matrix-product: wrong sum", result.stdout)


unittest.main()

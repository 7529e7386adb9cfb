"""bench/run.py and chart.py, over stand-in programs whose "library" scripts what happens."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

RUNNER = Path(__file__).parents[2] / "bench/run.py"
CHART = RUNNER.with_name("chart.py")

PROGRAM = r"""#!/bin/sh
[ "$1" != --quick ] || shift
library=$2
shift 2
for workload; do
  . "$library"
  printf 'value\t%s\t%s\npassed\t%s\t\n' "$workload" "$value" "$workload"
done
"""

VULKAN = r"""#!/bin/sh
for workload; do printf 'value\t%s\t5\npassed\t%s\t\n' "$workload" "$workload"; done
"""


def run_for_json(skua, dawn, arguments=("large-write", "matrix-product")):
    with tempfile.TemporaryDirectory() as folder:
        build = Path(folder)
        for name, text in [("bench/bench_webgpu", PROGRAM), ("bench/bench_vulkan", VULKAN),
                           ("src/libskua.so", skua), ("dawn.node", dawn)]:
            (build / name).parent.mkdir(exist_ok=True)
            (build / name).write_text(text)
            (build / name).chmod(0o755)
        result = subprocess.run([RUNNER, "--build", build, "--dawn", build / "dawn.node",
                                 *arguments],
                                capture_output=True, text=True, check=False)
        return result, (build / "bench.json").read_text()


def run(*arguments):
    result, text = run_for_json(*arguments)
    rows = [row for table in json.loads(text).values() for row in table["rows"]]
    return result, {row["name"]: row["results"] for row in rows}


def chart(text):
    with tempfile.TemporaryDirectory() as folder:
        source, svg = Path(folder, "bench.json"), Path(folder, "chart.svg")
        source.write_text(text)
        result = subprocess.run([CHART, source, svg], capture_output=True, text=True, check=False)
        return result, ElementTree.parse(svg).getroot() if svg.exists() else None


def on(adapter, script):
    return rf"printf 'adapter\t%s\t\n' '{adapter}'; {script}"


def texts(element):
    return [" ".join(text.itertext()) for text in element.findall("{*}text")]


class Runner(unittest.TestCase):
    def test_gives_ratios_and_names_the_missing_peer(self):
        result, rows = run("value=4", "value=10")
        self.assertEqual(result.returncode, 0)
        self.assertEqual(rows["large-write"]["Dawn"]["rounds"], [10, 10, 10])
        self.assertEqual(rows["large-write"]["Dawn"]["ratio"], 2.5)
        self.assertRegex(result.stdout, r"4\.00 ±0% \| +10\.0 ±0% \(2\.50×\)")
        self.assertIn("wgpu-native was left out", result.stderr)

    def test_gives_the_spread_of_the_rounds(self):
        result, rows = run('echo >>"$library.runs"; value=$(wc -l <"$library.runs")', "value=6")
        self.assertEqual(rows["matrix-product"]["Skua"]["rounds"], [2, 4, 6])
        self.assertEqual(rows["matrix-product"]["Skua"]["spread"], 0.5)
        self.assertRegex(result.stdout, r"4\.00 ±50% \| +6\.00 ±0% \(1\.50×\)")

    def test_each_workload_has_a_process_of_its_own_in_each_round(self):
        _, rows = run("value=$$", "value=1")
        processes = rows["large-write"]["Skua"]["rounds"] + rows["matrix-product"]["Skua"]["rounds"]
        self.assertEqual(len(set(processes)), 6)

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

    def test_a_family_shares_a_process_until_a_case_fails(self):
        _, rows = run("value=$$", 'value=$$; [ "$workload" != chains-interleaved ] || exit 134',
                      ["chains", "--rounds", "1"])
        first, failing, last = (rows[f"chains-{name}"]
                                for name in ["sequential", "interleaved", "ranges"])
        self.assertEqual(first["Skua"]["median"], last["Skua"]["median"])
        self.assertNotIn("Dawn", failing)
        self.assertNotEqual(first["Dawn"]["median"], last["Dawn"]["median"])

    def test_lists_where_skua_is_behind_a_peer_or_beats_vulkan(self):
        skua = "case $workload in *sequential) value=4;; *ranges) value=20;; *) value=6;; esac"
        result, _ = run(skua, "value=10", ["chains"])
        self.assertTrue(result.stdout.endswith("""
Skua is behind a peer by more than the spread:

- `chains-ranges`: Skua 20.0 ns, Dawn 10.0 (2.00×)

Skua beats bare Vulkan by more than the spread:

- `chains-sequential`: Vulkan 5.00 ns, Skua 4.00 (1.25×)
"""), result.stdout)

    def test_a_lead_within_the_spread_is_not_listed(self):
        result, _ = run('echo >>"$library.runs"; value=$(wc -l <"$library.runs")', "value=1.5",
                        ["large-write"])
        self.assertRegex(result.stdout, r"2\.00 ±50% \| +1\.50")
        self.assertNotIn("is behind", result.stdout)

    def test_one_round_lists_only_a_lead_of_more_than_a_tenth(self):
        for value, is_listed in [(105, False), (115, True)]:
            result, _ = run(f"value={value}", "value=100", ["large-write", "--rounds", "1"])
            self.assertEqual("is behind" in result.stdout, is_listed)

    def test_names_the_functions_that_no_workload_calls(self):
        result, _ = run(r"printf 'called\twgpuQueueSubmit\t\n'; value=1", "value=1",
                        ["--quick", "--every-call", "large-write"])
        self.assertEqual(result.returncode, 1)
        self.assertIn("no workload calls wgpuQueueWriteTexture\n", result.stderr)
        self.assertIn("no workload calls wgpuCreateInstance\n", result.stderr)
        self.assertNotIn("wgpuQueueSubmit", result.stderr)
        self.assertNotIn("wgpuBufferGetSize", result.stderr)


class Chart(unittest.TestCase):
    def test_bars_are_in_proportion_and_labelled(self):
        _, svg = chart(run_for_json(on("R&D <1>", "value=4"), on("R&D <1>", "value=10"))[1])
        self.assertIn("Skua and its peers on R&D <1>", texts(svg))
        [panel] = svg.findall("{*}g")
        self.assertEqual(texts(panel), ["writeBuffer of 64 MiB, until done ms",
                                        "Skua", "4.00", "Dawn", "10.0 2.50×"])
        skua, dawn = (float(bar.get("width")) for bar in panel.findall("{*}rect"))
        self.assertEqual(dawn / skua, 2.5)

    def test_a_peer_that_failed_has_a_line_but_no_bar(self):
        _, svg = chart(run_for_json("value=4", "exit 134")[1])
        [panel] = svg.findall("{*}g")
        self.assertEqual(texts(panel)[-2:], ["Dawn", "no result"])
        self.assertEqual(len(panel.findall("{*}rect")), 1)

    def test_refuses_what_it_cannot_chart(self):
        for text, reason in [
            (run_for_json(on("A", "value=4"), on("B", "value=8"))[1], "different adapters: A, B"),
            (run_for_json("exit 1", "exit 1")[1], "none of the rows"),
            ("[]", "does not hold the results"),
            ("{", "cannot chart"),
        ]:
            with self.subTest(reason):
                result, svg = chart(text)
                self.assertEqual(result.returncode, 1)
                self.assertIn(reason, result.stderr)
                self.assertIsNone(svg)


unittest.main()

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
library=$2
workload=$3
. "$library"
printf 'value\t%s\t%s\npassed\t%s\t\n' "$workload" "$value" "$workload"
"""


def run_for_json(skua, dawn):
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
        return result, (build / "bench.json").read_text()


def run(skua, dawn):
    result, text = run_for_json(skua, dawn)
    rows = json.loads(text)["implementations"]["rows"]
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

"""Follows docs/tutorial.md in an empty folder as a reader would, and looks at each window.

The argument is the build folder, and the test needs a display. With --pictures after the folder, it
also saves the page's screenshots again:

    scripts/with_display.sh x11 python3 -B tests/docs/tutorial_test.py build/dev --pictures

The programs are exactly those of the page. So that the cube holds still, a preloaded library
replaces GLFW's clock with one that the test sets.
"""

import argparse
import itertools
import math
import os
import re
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import x11
from manual import ROOT, Page

PARSER = argparse.ArgumentParser()
PARSER.add_argument("build", type=Path)
PARSER.add_argument("--pictures", action="store_true")
OPTIONS = PARSER.parse_args()

PAGE = Page(ROOT / "docs/tutorial.md")
PICTURES = ROOT / "docs/tutorial"
PATIENCE = 120  # In seconds. Only a test that fails waits this long.

CLOCK = """
#include <stdio.h>
#include <stdlib.h>
double glfwGetTime(void) {
  double seconds;
  FILE* file = fopen(getenv("CLOCK_FILE"), "r");
  if (!file || fscanf(file, "%lf", &seconds) != 1) abort();
  fclose(file);
  return seconds;
}
"""

FIRST_SIZE = (640, 400)
BACKGROUND = (0.006, 0.009, 0.02)
POSE = 1  # The time in the pictures, at which these three faces show:
TOP, LEFT, RIGHT = (0, 1, 0), (-1, 0, 0), (0, 0, 1)
IVORY, BLUE, TEAL = (240, 232, 214), (24, 72, 150), (30, 160, 165)


def srgb(linear):
    return [255 * (12.92 * c if c < 0.0031308 else 1.055 * c ** (1 / 2.4) - 0.055) for c in linear]


def difference(first, second):
    return max(abs(a - b) for a, b in zip(first, second, strict=True))


def project(point, size, seconds=POSE):
    """The pixel at which the page's camera should show a point of the cube."""
    x, y, z = point
    turn, tilt = 0.6 * seconds, math.atan2(3.35, 5.6)
    x, z = x * math.cos(turn) + z * math.sin(turn), z * math.cos(turn) - x * math.sin(turn)
    y, z = y - 3.2, z - 5.6
    y, z = y * math.cos(tilt) - z * math.sin(tilt), z * math.cos(tilt) + y * math.sin(tilt)
    scale = size[1] / 2 / math.tan(math.radians(16)) / -z
    return size[0] / 2 + x * scale, size[1] / 2 - y * scale


def on_face(shot, normal, a, b):
    """The colour at a point of a face, from (-1, -1) to (1, 1)."""
    across = iter([a, b])
    return shot.at(*project([n or next(across) for n in normal], FIRST_SIZE))


def bounds(points):
    xs, ys = zip(*points)
    return min(xs), min(ys), max(xs), max(ys)


def outline(shot):
    """The bounds of all that differs from the top left pixel."""
    background, stride, ends = shot.rgb[:3], 3 * shot.width, []
    for y in range(shot.height):
        row = shot.rgb[y * stride:(y + 1) * stride]
        if row != background * shot.width:
            drawn = [x for x in range(shot.width) if row[3 * x:3 * x + 3] != background]
            ends += [(drawn[0], y), (drawn[-1] + 1, y + 1)]
    return bounds(ends or [(0, 0)])


def without_varying_numbers(text):
    return re.sub(r"(?<=values: )[^,]+|(?<=pixel )\(\d+, \d+\)|\d+(?= times)", "...", text)


class Tutorial(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.tools = Path(self.enterContext(tempfile.TemporaryDirectory()))
        subprocess.run(["cmake", "--install", OPTIONS.build, "--prefix", self.tools], check=True,
                       stdout=subprocess.DEVNULL)
        subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", self.tools / "clock.so"],
                       input=CLOCK, text=True, check=True)
        self.environment = os.environ | {
            "PATH": f"{self.tools}/bin:{os.environ['PATH']}", "CMAKE_PREFIX_PATH": str(self.tools),
            "CXXFLAGS": "-Wall -Wextra -Werror", "LD_PRELOAD": str(self.tools / "clock.so"),
            "CLOCK_FILE": str(self.tools / "seconds")}
        self.pictures = set()

    def set_clock(self, seconds):
        (self.tools / "next").write_text(str(seconds))
        (self.tools / "next").replace(self.tools / "seconds")

    def start(self, command):
        with open(self.tools / "output", "w") as output:
            self.process = subprocess.Popen(["bash", "-c", f"exec env {command}"], cwd=self.folder,
                                            env=self.environment, stdout=output, stderr=output)
        self.addCleanup(self.process.kill)

    def output(self):
        return (self.tools / "output").read_text()

    def finish(self, status=0):
        self.process.wait(PATIENCE)
        print(self.output(), end="")  # CTest looks in this for the validation layer's messages.
        self.assertEqual(self.process.returncode, status, self.output())

    def eventually(self, check):
        """Repeats `check` until its assertions hold, for as long as the program runs."""
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                return check()
            except AssertionError:
                self.assertIsNone(self.process.poll(), self.output())
                if time.monotonic() > deadline:
                    raise
            time.sleep(0.05)

    def see(self, check, picture=None):
        """Waits for a screenshot of the window that passes `check`."""
        def look():
            self.window = x11.Window.find("Skua tutorial")
            shot = self.window and self.window.screenshot()
            self.assertTrue(shot, "there is no window")
            check(shot)
            return shot

        shot = self.eventually(look)
        if picture:
            self.pictures.add(f"{picture}.jpg")
            if OPTIONS.pictures:
                shot.save_as_jpeg(PICTURES / f"{picture}.jpg")

    def close(self):
        self.window.close()
        self.finish()

    def assert_near(self, actual, expected, tolerance=3):
        self.assertLessEqual(difference(actual, expected), tolerance, f"{actual} for {expected}")

    def assert_cube(self, shot, size=FIRST_SIZE, seconds=POSE, stretch=1):
        self.assertEqual((shot.width, shot.height), (size[0] * stretch, size[1]))
        self.assert_near(shot.at(0, 0), srgb(BACKGROUND))
        corners = [project(corner, size, seconds)
                   for corner in itertools.product([-1, 1], repeat=3)]
        self.assert_near(outline(shot), bounds((x * stretch, y) for x, y in corners), 3 * stretch)

    # Each of the following is for one run of the program.

    def a_blue_window(self):
        def check(shot):
            self.assertEqual((shot.width, shot.height), FIRST_SIZE)
            self.assert_near(shot.at(0, 0), srgb((0.02, 0.2, 0.4)))
            self.assertEqual(len(shot.colours()), 1)

        self.see(check, "window")
        self.close()

    def a_triangle(self):
        def check(shot):
            self.assert_near(outline(shot), (160, 60, 480, 340))
            self.assert_near(shot.at(320, 246), srgb([1 / 3] * 3))
            for channel, corner in enumerate([(320, 70), (170, 335), (470, 335)]):
                self.assert_near(shot.at(*corner), [255 * (c == channel) for c in range(3)], 60)

        self.see(check, "triangle")
        self.close()

    def a_spinning_cube(self):
        def check(shot):
            self.assert_cube(shot)
            for normal in TOP, LEFT, RIGHT:  # Without a depth test, the back would cover these.
                self.assert_near(on_face(shot, normal, 0, 0), srgb(0.45 + 0.4 * n for n in normal))
            self.assertGreater(len(shot.colours()), 4, "the edges are not smoothed")

        self.see(check, "cube")
        self.set_clock(0)
        self.see(lambda shot: self.assert_cube(shot, seconds=0))
        self.close()

    def tiles(self):
        def check(shot):
            self.assert_cube(shot)
            for normal, a, b in itertools.product([TOP, LEFT, RIGHT], [-1, 1], [-1, 1]):
                self.assert_near(on_face(shot, normal, 0.5 * a, 0.5 * b), BLUE, 12)
                self.assert_near(on_face(shot, normal, 0.68 * a, 0.92 * b), IVORY, 12)
                self.assert_near(on_face(shot, normal, 0.115 * a, 0.115 * b), TEAL, 12)

        self.see(check, "texture")
        self.close()

    def light_and_then_a_stretched_cube(self):
        def check(shot):
            self.assert_cube(shot)
            top, left, right = (on_face(shot, normal, -0.32, -0.08)  # All three are ivory.
                                for normal in [TOP, LEFT, RIGHT])
            self.assertGreater(top[0], left[0] + 15)
            self.assertGreater(left[0], right[0] + 15)
            self.assertGreater(left[0], left[2] + 20, "the left is not warm")
            self.assertGreater(right[2], right[0] + 20, "the right is not cool")
            self.assertLess(on_face(shot, TOP, 0.5, 0.5)[0], top[0] / 2, "the tiles are gone")

        self.see(check, "light")
        self.window.resize(1280, 400)
        self.see(lambda shot: self.assert_cube(shot, stretch=2))
        self.close()

    def true_proportions_at_any_size(self):
        self.see(self.assert_cube)
        self.window.resize(900, 320)
        self.see(lambda shot: self.assert_cube(shot, (900, 320)), "resized")

        self.window.set_minimised(True)
        self.eventually(self.assert_asleep)
        self.window.resize(451, 499)
        self.window.set_minimised(False)
        self.see(lambda shot: self.assert_cube(shot, (451, 499)))

        self.window.set_minimised(True)
        self.eventually(self.assert_asleep)
        self.close()

    def assert_asleep(self):
        """The main thread is blocked, and does not wake while we watch."""
        def state():
            status = Path(f"/proc/{self.process.pid}/status").read_text()
            self.assertIn("State:\tS", status)
            return re.findall(r"ctxt_switches:\s*(\d+)", status)

        before = state()
        time.sleep(0.25)
        self.assertEqual(state(), before)

    def an_error(self):
        self.finish(status=1)

    def a_fault(self):
        self.see(lambda shot: self.assertIn("not reported again", self.output()))
        self.close()

    def a_trace(self):
        self.see(self.assert_cube)
        self.close()

    def test_the_page_can_be_followed(self):
        runs = [self.a_blue_window, self.a_triangle, self.a_spinning_cube, self.tiles,
                self.light_and_then_a_stretched_cube, self.true_proportions_at_any_size,
                self.an_error, self.a_fault, self.a_trace]
        printed = ""
        for block in PAGE.blocks:
            if block.language == "text":
                self.assertIn(without_varying_numbers(block.text), without_varying_numbers(printed))
            elif block.language != "sh":
                name = re.match(r"(?://|#) (\w+\.\w+)\n", block.text)
                self.assertTrue(name, f"the block at line {block.line} does not name its file")
                (self.folder / name[1]).write_text(block.text)
            else:
                printed = "".join(self.enter(line, runs) for line in block.text.splitlines())
        self.assertEqual(runs, [])
        self.assertIn('render pass "scene"', printed)  # The last command sums up the trace.

        self.assertEqual(set(re.findall(r"\(tutorial/(.*?)\)", PAGE.prose)), self.pictures)
        self.assertEqual({path.name for path in PICTURES.iterdir()}, self.pictures)

    def enter(self, command, runs):
        """Runs a command and returns its output. A run of the program takes the next of `runs`."""
        print("$", command)
        if command.startswith("sudo apt install "):  # ./dev has installed these.
            known = re.findall(r"[\w+.-]+", (ROOT / "scripts/packages.sh").read_text())
            self.assertLessEqual(set(command.split()[3:]), set(known))
            return ""
        self.set_clock(POSE)
        self.start(command)
        if command.endswith("build/cube"):
            runs.pop(0)()
        else:
            self.finish()
        return self.output()


unittest.main(argv=sys.argv[:1])

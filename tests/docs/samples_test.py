"""Runs every fenced block of the manual, as docs/contributing.md describes.

The argument is the build folder. Each page is read from the top in its own copy of the tree, after
frames/PAGE.sh if there is one. A frame finds its block in the file named `sample`.
SKUA_TEST_PAGES may name the pages to run, with commas between them.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from manual import ROOT, pages

BUILD = Path(sys.argv.pop(1)).resolve()
HERE = Path(__file__).resolve().parent
FRAMES = HERE / "frames"
# tutorial_test.py runs the blocks of the tutorial, which need a display.
PAGES = [page for page in pages() if page.blocks and page.name != "tutorial"]
TREE = ["CMakeLists.txt", "api", "bench", "cli", "cmake", "docs", "examples", "include", "scripts",
        "src", "tests", "LICENSE-APACHE", "LICENSE-MIT"]

STRICT = "-Wall -Werror -Iexamples -lskua -pthread -o program && ./program"
WHOLE_PROGRAMS = {
    "c": f"cc -std=gnu99 -x c sample {STRICT}",
    "cpp": f"c++ -std=c++20 -x c++ sample {STRICT}",
    "js": "cp sample sample.mjs && node sample.mjs",
    "wgsl": "skua wgsl --spirv spirv sample",
}


def frames_of(page, block):
    return list(FRAMES.glob(f"{page.name}.{block.section}.{block.language}.*"))


def checking_each_line(script):
    """`set -e` would miss a failure on the left of &&."""
    return "".join(f"{line}\n(($? == 0)) || exit 1\n"
                   for line in script.replace("\\\n", " ").splitlines())


class Samples(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        prefix = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True,
                       stdout=subprocess.DEVNULL)
        libraries = next(prefix.glob("**/libskua.so")).parent
        paths = {"PATH": prefix / "bin", "CPATH": prefix / "include", "LIBRARY_PATH": libraries,
                 "LD_LIBRARY_PATH": libraries, "PKG_CONFIG_PATH": libraries / "pkgconfig",
                 "CMAKE_PREFIX_PATH": prefix}
        cls.environment = os.environ | {
            name: os.pathsep.join(filter(None, [str(path), os.environ.get(name)]))
            for name, path in paths.items()
        } | {"ROOT": str(ROOT), "BUILD": str(BUILD),
             "SKUA_NODE_ADDON": str(BUILD / "bindings/node/skua.node")}

    def shell(self, script):
        result = subprocess.run(["bash", "-c", f"source '{HERE}/stand_ins.sh'\n{script}"],
                                cwd=self.folder, env=self.environment, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, text=True, check=False, timeout=300)
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout

    def open_page(self, page):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in TREE:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name,
                                                                         self.folder / name)
        (self.folder / "node_modules").mkdir()
        (self.folder / "node_modules/skua-webgpu").symlink_to(ROOT / "bindings/node")
        if (setup := FRAMES / f"{page.name}.sh").exists():
            self.shell(f"set -e; source '{setup}'")

    def run_frame(self, frame, block):
        if frame.suffix == ".c":
            output = self.shell(f"cc -std=gnu99 -I. '{frame}' {STRICT}")
        else:
            output = self.shell(f"set -e; source '{frame}'")
        if block.language == "text":
            self.assertIn(block.text, output)
        else:
            self.assertRegex(frame.read_text(), r"\bsample\b", "the frame ignores its block")

    def run_block(self, page, block):
        (self.folder / "sample").write_text(block.text)
        if frames := frames_of(page, block):
            self.run_frame(frames[0], block)
        elif named := re.match(r"(?://|/\*|#) (\w+\.\w+)( \*/)?\n", block.text):
            (self.folder / named[1]).write_text(block.text)
            self.assertTrue(any(named[1] in later.text for later in page.blocks
                                if later.language == "sh" and later.line > block.line),
                            "no command uses this file")
        elif block.language == "sh":
            self.shell(checking_each_line(block.text))
        elif block.language != "mermaid":  # A picture.
            self.assertIn(block.language, WHOLE_PROGRAMS, "this block needs a frame")
            self.shell(WHOLE_PROGRAMS[block.language])

    def test_every_block_runs(self):
        by_name = {page.name: page for page in PAGES}
        for name in os.environ.get("SKUA_TEST_PAGES", ",".join(by_name)).split(","):
            page = by_name[name]
            self.open_page(page)
            for block in page.blocks:
                with self.subTest(f"{page.path.relative_to(ROOT)}:{block.line}"):
                    self.run_block(page, block)

    def test_every_frame_has_a_block(self):
        used = {frame for page in PAGES for block in page.blocks
                for frame in [*frames_of(page, block), FRAMES / f"{page.name}.sh"]}
        self.assertEqual(set(FRAMES.iterdir()) - used, set())


unittest.main()

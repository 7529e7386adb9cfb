"""How a program gets onto Skua, and what it is told when it cannot."""

import importlib.metadata
import shutil
import tempfile
from pathlib import Path

import skua_webgpu
from support import Case, needs, needs_wgpu_py, python

SHOW = """import sys, wgpu.backends.wgpu_native as back_end
print(back_end.lib_path, __name__, sys.argv[1:])
"""


class Import(Case):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)
        return self.folder / name

    def refusal(self, *arguments, **options):
        result = python(*arguments, **options)
        self.assertEqual(result.returncode, 1, result.stderr)
        return result.stderr.splitlines()

    def test_the_wheel_is_typed_and_has_the_library(self):
        files = {file.name for file in importlib.metadata.files("skua-webgpu")}
        self.assertLessEqual({"py.typed", skua_webgpu.library_path.name, "LICENSE-MIT"}, files)
        self.assertEqual(importlib.metadata.version("skua-webgpu"), skua_webgpu.__version__)

    def test_importing_chooses_the_library_and_does_not_load_cuda(self):
        output = self.output_of("-c", f"import skua_webgpu\n{SHOW}"
                                      "print('libcuda' in open('/proc/self/maps').read())")
        self.assertEqual(output, f"{skua_webgpu.library_path} __main__ []\nFalse\n")

    def test_wgpu_may_come_first_while_it_has_loaded_no_library(self):
        output = self.output_of("-c", f"import wgpu, skua_webgpu\n{SHOW}")
        self.assertIn(str(skua_webgpu.library_path), output)

    def test_a_script_runs_as_python_would_run_it(self):
        self.write("beside.py", "")
        script = self.write("a script.py", f"import beside\n{SHOW}sys.exit(7)")
        result = python("-m", "skua_webgpu", script, "--help", "-m")
        self.assertEqual((result.stdout, result.returncode),
                         (f"{skua_webgpu.library_path} __main__ ['--help', '-m']\n", 7))

    def test_a_program_is_still_main_after_its_last_line(self):
        self.write("late.py", "import atexit, os, pickle\nclass Mine: pass\nos.chdir('/')\n"
                              "atexit.register(lambda: print(os.path.exists(__file__),\n"
                              "    type(pickle.loads(pickle.dumps(Mine()))) is Mine))\n"
                              "raise SystemExit")
        for program in [["late.py"], ["-m", "late"]]:
            self.assertEqual(self.output_of("-m", "skua_webgpu", *program, cwd=self.folder),
                             "True True\n")

    def test_a_program_has_the_interpreters_options_and_its_own_name(self):
        self.write("flags.py", "import sys\nprint(sys.flags.optimize, sys.argv)")
        for start in [["-O", "-m", "skua_webgpu"], ["-Om", "skua_webgpu"], ["-Omskua_webgpu"]]:
            self.assertEqual(self.output_of(*start, "flags.py", "x", cwd=self.folder),
                             "1 ['flags.py', 'x']\n")

    def test_a_module_runs(self):
        self.write("program.py", SHOW)
        self.assertEqual(self.output_of("-m", "skua_webgpu", "-m", "program", "x", cwd=self.folder),
                         f"{skua_webgpu.library_path} __main__ ['x']\n")

    def test_child_processes_are_on_skua_too(self):
        script = self.write("parent.py", "import subprocess, sys\n"
                                         f"subprocess.run([sys.executable, '-c', {SHOW!r}])")
        self.assertIn(str(skua_webgpu.library_path), self.output_of("-m", "skua_webgpu", script))

    def test_a_wrong_command_line_is_explained(self):
        self.assertEqual(self.refusal("-m", "skua_webgpu", "absent.py"),
                         ["skua_webgpu: there is no file absent.py"])
        result = python("-m", "skua_webgpu")
        self.assertEqual((result.returncode, result.stderr[:6]), (2, "usage:"))

    def test_an_old_wgpu_py_gets_one_sentence(self):
        self.write("wgpu/__init__.py", "__version__ = '0.31.0'\nversion_info = (0, 31, 0)")
        sentence = ("Skua needs wgpu-py 0.32 or later, but this is 0.31.0; "
                    "run: pip install 'wgpu>=0.32'")
        lines = self.refusal("-c", "import skua_webgpu", first_on_path=[self.folder])
        self.assertEqual(lines[-1], f"ImportError: {sentence}")
        lines = self.refusal("-m", "skua_webgpu", "x.py", first_on_path=[self.folder])
        self.assertEqual([sentence in line for line in lines], [True])

    def test_a_missing_wgpu_py_gets_one_sentence(self):
        lines = self.refusal("-c", "import sys; sys.modules['wgpu'] = None; import skua_webgpu")
        self.assertIn("Skua needs wgpu-py 0.32 or later, which is not installed", lines[-1])

    def test_coming_after_another_library_gets_one_sentence(self):
        other = shutil.copy(skua_webgpu.library_path, self.folder)
        lines = self.refusal("-c", f"import os; os.environ['WGPU_LIB_PATH'] = {other!r}\n"
                                   "import wgpu.backends.wgpu_native, skua_webgpu")
        self.assertIn(f"wgpu-py has already loaded {other}; import skua_webgpu before", lines[-1])

    @needs_wgpu_py
    @needs("pygfx")
    def test_pygfx_follows(self):
        output = self.output_of("-c", """import skua_webgpu, pygfx
device = pygfx.renderers.wgpu.get_shared().device
buffer = device.create_buffer(size=256, usage="STORAGE", label="mine")
print(*[each.label for each in skua_webgpu.get_memory_report(device).resources])""")
        self.assertIn("mine", output.split())

"""Runs the host of windows_plugin_host.c, and checks both its output and its exit status.

Usage: windows_unload_test.py went|stayed COMMAND...
"""

import subprocess
import sys

fate, *command = sys.argv[1:]
result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
print(result.stdout)
assert result.returncode == 0, f"the exit status is {result.returncode}"
assert result.stdout.splitlines() == [f"the plug-in {fate}", "refused to wait, and released"]

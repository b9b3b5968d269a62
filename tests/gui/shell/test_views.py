"""Lazy import and preloading of the views."""

import subprocess
import sys

from sensetag.gui.shell.views import ViewName

LIST_MODULES_SCRIPT = """
import sys
from sensetag.gui.shell import idle_tasks, main_window
print(*sys.modules)
idle_tasks.preload_modules()
print(*sys.modules)
"""


def test_views_are_imported_by_preloading_and_not_at_startup():
    output = subprocess.check_output([sys.executable, "-c", LIST_MODULES_SCRIPT], text=True, timeout=100)
    startup_line, preloaded_line = output.splitlines()
    deferred_modules = {f"sensetag.gui.{name.lower()}.view" for name in ViewName}
    deferred_modules |= {"pyqtgraph", "sensetag.index.line_tokens"}
    assert deferred_modules.isdisjoint(startup_line.split())
    assert deferred_modules.issubset(preloaded_line.split())

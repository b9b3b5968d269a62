"""The modules that the API loads in a new process."""

import subprocess
import sys

import pytest

import sensetag

HEAVY_LIBRARIES = {
    "PySide6", "cassis", "chardet", "lark", "loky", "lxml", "nltk", "numpy", "onnxruntime", "openpyxl", "pooch",
    "pyarrow", "pyqtgraph", "python_calamine", "regex", "spacy", "tokenizers", "wn", "xlsxwriter",
}  # fmt: skip

TAG_LINE_SCRIPT = """
import sys, sensetag
with sensetag.Project(sys.argv[1]) as project:
    sheet = project.sheet("bank.n", "Ann")
    project.tag(sheet.lines[0].id, "money", "Ann")
print(*sys.modules)
"""


def list_loaded_modules(script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    return set(subprocess.check_output(command, encoding="utf-8", timeout=60).split())


def test_tagging_a_line_loads_no_heavy_library_but_numpy(project):
    modules = list_loaded_modules(TAG_LINE_SCRIPT, project.path)
    assert project.status("Ann", ["bank.n"])[0].tagged == 1
    assert modules & HEAVY_LIBRARIES == {"numpy"}


def test_importing_the_api_loads_no_optional_feature():
    modules = list_loaded_modules("import sys, sensetag.api; print(*sys.modules)")
    features = {"collaboration", "corpus", "evaluation", "gui", "importing", "sampling", "setup"}
    assert "sensetag.api.project" in modules
    prefixes = tuple(f"sensetag.{feature}." for feature in features)
    # A feature's record types are cheap to import, and the API's annotations name them.
    assert {module for module in modules if module.startswith(prefixes) and ".records" not in module} == set()


def test_importing_the_package_does_not_load_the_api():
    modules = list_loaded_modules("import sys, sensetag; print(*sys.modules)")
    assert {name for name in modules if name.startswith("sensetag")} == {"sensetag", "sensetag.errors"}


def test_importing_the_command_line_does_not_load_the_api():
    modules = list_loaded_modules("import sys; from sensetag import cli; print(*sys.modules)")
    assert "sensetag.cli" in modules
    assert "sensetag.api" not in modules


def test_unknown_attribute_raises_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'absent'"):
        _ = sensetag.absent

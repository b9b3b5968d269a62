"""The source does not assume POSIX, and `--help` loads no heavy library. mypy checks API use for Windows."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import sensetag
from sensetag import Corpus, SensetagError
from sensetag.cli.common.arguments import expand_wildcards
from tests.support import windows_rules

PACKAGE_DIRECTORY = Path(sensetag.__file__).parent
NON_PORTABLE_MODULES = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "multiprocessing"}
NON_PORTABLE_STRING_PATTERN = re.compile(r"%-[dmHIMSj]|^/(tmp|dev|proc)\b")
ENCODING_POSITION_BY_FUNCTION = {"read_text": 1, "write_text": 2, "TextIOWrapper": 2}
TEXT_MODES = ("r", "w", "a", "x")
HELP_SCRIPT = """
import sys

initial_modules = set(sys.modules)
from sensetag.cli import main

main(["--help"], standalone_mode=False)
packages = {name.split(".")[0] for name in set(sys.modules) - initial_modules}
print(*sorted(packages - sys.stdlib_module_names))
"""


def uses_locale_encoding(call):
    if any(keyword.arg == "encoding" for keyword in call.keywords):
        return False
    match call:
        case ast.Call(func=ast.Name(id="open")):
            return True
        case ast.Call(func=ast.Attribute(attr="open"), args=[ast.Constant(value=mode)]):
            return mode in TEXT_MODES
        case ast.Call(func=ast.Name(id=function_name) | ast.Attribute(attr=function_name)):
            return len(call.args) < ENCODING_POSITION_BY_FUNCTION.get(function_name, 0)
    return False


def is_non_portable(node):
    match node:
        case ast.Call():
            return uses_locale_encoding(node)
        case ast.Import(names=aliases):
            return any(alias.name in NON_PORTABLE_MODULES for alias in aliases)
        case ast.ImportFrom(module=module):
            return module in NON_PORTABLE_MODULES
        case ast.Constant(value=value):
            return NON_PORTABLE_STRING_PATTERN.search(str(value)) is not None
    return False


def list_non_portable_nodes(source):
    return [node for node in ast.walk(ast.parse(source)) if is_non_portable(node)]


def test_portability_check_finds_violations():
    source = "import fcntl\npath.read_text()\npath.open('w')\nf'{day:%-d}'\npath.open('rb')\npath.read_text('utf-8')"
    assert sorted(node.lineno for node in list_non_portable_nodes(source)) == [1, 2, 3, 4]


def test_source_assumes_no_locale_encoding_and_no_posix():
    violations = []
    for path in PACKAGE_DIRECTORY.rglob("*.py"):
        for node in list_non_portable_nodes(path.read_bytes()):
            violations.append(f"{path.name}:{node.lineno}: {ast.unparse(node)}")
    assert violations == []


def test_help_loads_no_library_but_click():
    result = subprocess.run([sys.executable, "-c", HELP_SCRIPT], capture_output=True, check=True, encoding="utf-8")
    loaded_packages = set(result.stdout.splitlines()[-1].split())
    assert loaded_packages - {"colorama"} == {"click", "sensetag"}


def test_wildcard_expansion_expands_globs_but_not_cql_patterns(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b [1].txt", "a.txt", "b 1.txt", "w"):
        write(name, "")
    assert expand_wildcards(["*.txt", "b [1].*"]) == ["a.txt", "b 1.txt", "b [1].txt", "b [1].txt"]
    literal_arguments = ['[word="x"]', '[word="x"]*', "$HOME", "~", "?", "*.none", "b [1].txt"]
    assert expand_wildcards(literal_arguments) == literal_arguments


@pytest.mark.skipif(sys.platform != "linux", reason="Windows file locks are simulated through /proc")
def test_index_keeps_open_index_intact(write, tmp_path):
    first_path = write("a.vrt", "<s>\nA\tDT\ta\nbank\tNN\tbank\n</s>\n")
    second_path = write("b.vrt", first_path.read_bytes())
    index_directory = tmp_path / "a.index"
    with windows_rules.enforce_windows_file_locks():
        corpus = Corpus.index(first_path, index_directory)
        with pytest.raises(SensetagError, match=r"Close whatever has it open"):
            Corpus.index([first_path, second_path], index_directory)
        assert corpus.token_count == Corpus(index_directory).token_count == 2
        del corpus
        assert Corpus.index([first_path, second_path], index_directory).token_count == 4


def test_index_for_reindexes_project_while_corpus_is_open(blank, write):
    with windows_rules.enforce_windows_file_locks():
        for token_count in range(1, 5):
            corpus = Corpus.index_for(blank, write("a.vrt", "<s>\nbank\tNN\tbank\n</s>\n" * token_count))
            assert corpus.token_count == token_count

"""Run an end-to-end workflow with an installed sensetag, without its source tree or any external data.

Usage: python smoke.py SENSETAG [--app]

`sensetag-window` must be in the same directory as SENSETAG. This script needs only the standard library.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

TIMEOUT_SECONDS = 300
PROJECT = "job.sensetag"
CUES_BY_HEADWORD = {"bank": {"money": "loan", "river": "mud"}, "crane": {"bird": "nest", "machine": "cargo"}}
"""For each sense of each headword, the context word that identifies it."""
LINES_PER_SENSE = 6
GOLD_LINE_COUNT = 23
"""The annotators disagree on one of the 24 lines."""
SCHEME = """[[grid]]
class = "n"
frequency_by = "rank"
frequency = [2]
polysemy = []
quotas = [[2, 0]]
lines = [[12, 1]]
"""
WORDNET = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
<Lexicon id="t" label="Tiny" language="en" email="" license="" version="1">
<LexicalEntry id="t-bank"><Lemma writtenForm="bank" partOfSpeech="n"/><Sense id="t-bank-1" synset="t-1"/></LexicalEntry>
<Synset id="t-1" ili="" partOfSpeech="n"><Definition>a river's edge</Definition></Synset>
</Lexicon></LexicalResource>
"""
PDF = """%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 200 200] /Contents 4 0 R
/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >> endobj
4 0 obj << /Length 39 >> stream
BT /F 10 Tf 50 100 Td (The bank) Tj ET
endstream endobj
trailer << /Root 1 0 R >>
"""


class CommandResult(NamedTuple):
    """The outcome of a subprocess."""

    exit_code: int
    stdout: bytes
    stderr: str


def assert_true(condition: object, description: object) -> None:
    """Exit with `description` if `condition` is false."""
    if not condition:
        sys.exit(f"FAILED: {description}")


def build_environment(directory: Path) -> dict[str, str]:
    """Return an environment that isolates the program in `directory`."""
    excluded_prefixes = ("PYTHON", "NLTK", "SENSETAG", "VIRTUAL_ENV")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(excluded_prefixes)}
    for name in ("HOME", "USERPROFILE", "APPDATA", "PATH"):
        environment[name] = str(directory)
    environment["SENSETAG_DATA"] = str(directory / "data")
    environment["SENSETAG_NLTK_INDEX"] = (directory / "none").as_uri()
    environment.setdefault("XAUTHORITY", str(Path.home() / ".Xauthority"))
    has_display = "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    if sys.platform == "linux" and not has_display:
        environment["QT_QPA_PLATFORM"] = "offscreen"
    return environment


class ProgramRunner:
    """Runs the installed executables in a temporary directory."""

    def __init__(self, program: Path, directory: Path) -> None:
        self.program = program
        self.windowed_program = program.with_stem("sensetag-window")
        self.directory = directory
        self.environment = build_environment(directory)

    def run_process(self, command: Sequence[object], **extra_environment: str) -> CommandResult:
        """Run `command`, and fail if it prints a traceback."""
        arguments = [str(argument) for argument in command]
        environment = self.environment | extra_environment
        process = subprocess.run(
            arguments, input=b"", capture_output=True, cwd=self.directory, env=environment, timeout=TIMEOUT_SECONDS
        )
        stderr = process.stderr.decode("utf-8", "replace")
        assert_true("Traceback" not in stderr, f"{arguments}\n{stderr}")
        return CommandResult(exit_code=process.returncode, stdout=process.stdout, stderr=stderr)

    def run_command(self, *arguments: object) -> dict:
        """Run a sensetag command that must succeed, and return its JSON output."""
        result = self.run_process([self.program, *arguments, "--json"])
        assert_true(result.exit_code == 0, f"{arguments} exited with {result.exit_code}\n{result.stderr}")
        return json.loads(result.stdout)

    def run_self_check(self, variable: str, *command: object) -> dict:
        """Run `command` with the environment `variable` naming a report file, and return the report."""
        report_path = self.directory / f"{variable}.json"
        report_path.unlink(missing_ok=True)
        result = self.run_process(command, **{variable: str(report_path)})
        has_succeeded = result.exit_code == 0 and report_path.exists()
        assert_true(has_succeeded, f"{command} exited with {result.exit_code}\n{result.stderr}")
        return json.loads(report_path.read_bytes())

    def write_file(self, name: str, text: str, encoding: str = "utf-8") -> str:
        """Write an input file, and return `name`."""
        (self.directory / name).write_bytes(text.encode(encoding))
        return name


def build_vertical() -> str:
    """Return a corpus with `LINES_PER_SENSE` one-sentence documents for each sense."""
    rows = []
    for headword, cue_by_sense in CUES_BY_HEADWORD.items():
        cues = list(cue_by_sense.values()) * LINES_PER_SENSE
        for text_index, cue in enumerate(cues):
            tag_by_word = {
                "The": "DT",
                headword: "NN",
                "had": "VBD",
                text_index: "CD",
                cue: "NN",
                "café": "FW",
                ".": ".",
            }
            token_rows = [f"{word}\t{tag}\t{word}" for word, tag in tag_by_word.items()]
            rows += [f'<text id="{headword}{text_index}">', "<s>", *token_rows, "</s>", "</text>"]
    return "\n".join(rows)


def build_inventory() -> str:
    """Return a sense inventory as CSV."""
    rows = ["lemma,class,id,gloss"]
    for headword, cue_by_sense in CUES_BY_HEADWORD.items():
        for sense_id, cue in cue_by_sense.items():
            rows.append(f"{headword},n,{sense_id},the one with the {cue}")
    return "\n".join(rows)


def create_project(runner: ProgramRunner) -> None:
    """Index the corpus, create the project and draw its sample."""
    corpus_file = runner.write_file("text.vrt", build_vertical())
    inventory_file = runner.write_file("entries.csv", build_inventory())
    scheme_file = runner.write_file("scheme.toml", SCHEME)
    assert_true(runner.run_command("index", corpus_file, "--out", "text.index")["tokens"] == 168, "index")
    runner.run_command("new", PROJECT, "--corpus", "text.index", "--inventory", inventory_file)
    sample = runner.run_command("sample", PROJECT, "--seed", 1, "--scheme", scheme_file)
    line_count_by_lemma = {row["lemma"]: row["lines"] for row in sample["lemmas"]}
    assert_true(line_count_by_lemma == {"bank.n": 12, "crane.n": 12}, sample)


def annotate_pack(runner: ProgramRunner, annotator: str, disputed_sense: str) -> None:
    """Create a pack, tag it with rules, and then tag one "river" line as `disputed_sense`."""
    pack = f"{annotator}.sensetag"
    annotator_option = ("--annotator", annotator)
    runner.run_command("pack", PROJECT, *annotator_option, "--out", pack)
    for headword, cue_by_sense in CUES_BY_HEADWORD.items():
        for sense_id, cue in cue_by_sense.items():
            pattern = f'@[] [] [] [word="{cue}"]'
            rule = runner.run_command("rule", "add", pack, headword, pattern, sense_id, *annotator_option)
            assert_true(rule["matches"] == LINES_PER_SENSE, rule)
        runner.run_command("rule", "accept", pack, headword, *annotator_option)
    lines = runner.run_command("lines", pack, "bank", *annotator_option)["lines"]
    river_line = next(line for line in lines if "mud" in line["right"])
    assert_true(river_line["senses"] == ["river"] and "café" in river_line["right"], river_line)
    assert_true(runner.run_command("tag", pack, river_line["id"], disputed_sense, *annotator_option), "tag")


def check_export(runner: ProgramRunner, format_name: str, is_app: bool) -> None:
    """Export the project, and read the export back if sensetag can."""
    arguments = ["export", PROJECT, "--format", format_name, "--out", format_name, "--json"]
    result = runner.run_process([runner.program, *arguments])
    if result.exit_code == 1 and f"`{format_name}` extra" in result.stderr and not is_app:
        print(f"{format_name}: the extra is not installed, and the error message names it")
        return
    assert_true(result.exit_code == 0, f"{format_name}\n{result.stdout!r}\n{result.stderr}")
    summary = json.loads(result.stdout)
    assert_true(summary["lines"] == GOLD_LINE_COUNT, summary)
    assert_true(all((runner.directory / file).stat().st_size for file in summary["files"]), summary)
    if format_name in ("xlsx", "parquet"):
        project = f"{format_name}.sensetag"
        runner.run_command("new", project)
        import_summary = runner.run_command("import", project, f"{format_name}/job.{format_name}")
        assert_true(import_summary["lines"] == GOLD_LINE_COUNT, f"import of {format_name}")
    if format_name == "senseval":
        [scores] = runner.run_command("score", "senseval/job.key", "--project", PROJECT)["systems"]
        assert_true(scores["recall"] == 1, scores)


def check_analyses(runner: ProgramRunner) -> None:
    """Check the agreement, the plots and the report."""
    observed_agreement = runner.run_command("agreement", PROJECT)["overall"]["observed"]
    assert_true(abs(observed_agreement - GOLD_LINE_COUNT / 24) < 1e-6, "agreement")
    runner.run_command("dominance", PROJECT, "--plot", "plot.png", "--plot", "plot.pdf")
    runner.run_command("report", PROJECT, "--out", "report.html")
    for name, signature in {"plot.png": b"PNG", "plot.pdf": b"%PDF", "report.html": b"<svg"}.items():
        assert_true(signature in (runner.directory / name).read_bytes(), f"{name} lacks {signature!r}")


def check_library_data(runner: ProgramRunner) -> None:
    """Exercise chardet, PDFium and wn, whose data files a bundle can omit."""
    text_file = runner.write_file("old.txt", "Le café était fermé. Nous sommes allés à la rivière.\n" * 9, "cp1252")
    runner.run_command("index", text_file, "--out", "old.index", "--language", "fr", "--tagger", "none")
    assert_true(runner.run_command("kwic", "old.index", '"café"')["hits"] == 9, "plain text in a Windows code page")
    page_file = runner.write_file("page.html", "<meta charset=latin1><p>Le café", "cp1252")
    pdf_file = runner.write_file("page.pdf", PDF)
    corpus = runner.run_command("index", page_file, pdf_file, "--out", "pages.index", "--tagger", "none")
    assert_true(corpus["tokens"] == 4, "HTML and PDF")
    runner.run_command("new", "wordnet.sensetag", "--inventory", runner.write_file("tiny.xml", WORDNET))
    senses = runner.run_command("senses", "wordnet.sensetag", "bank.n")["senses"]
    assert_true(senses[0]["gloss"] == "a river's edge", "WN-LMF")


def check_languages(runner: ProgramRunner) -> None:
    """Exercise ICU's word dictionaries, case mapping and collator, and the registry of language tags."""
    text_file = runner.write_file("mixed.txt", "Bu ip, bu Işık, bu çam, bu dil. 他在银行工作。")
    runner.run_command("index", text_file, "--out", "mixed.index", "--language", "Turkish", "--tagger", "none")
    assert_true(runner.run_command("kwic", "mixed.index", '"银行"')["hits"] == 1, "segmentation")
    lines = runner.run_command("kwic", "mixed.index", "bu", "--sort", "R1")["lines"]
    initials = "".join(line["right"].strip()[0] for line in lines)
    assert_true(initials == "çdIi", f"Turkish order: {initials}")


def check_windows(runner: ProgramRunner) -> None:
    """Open the tutorial, a pack and an invalid file in the window."""
    report = runner.run_self_check("SENSETAG_SELF_CHECK", runner.program, "demo")
    assert_true(report["title"].startswith("Tutorial"), report)
    assert_true(report["lines"] and report["icon"] and not report["messages"], report)
    assert_true({"Corpus", "Tag", "Analyse", "Export"} <= set(report["views"]), report)
    print(f"window ({report['platform']}): {', '.join(report['views'])}")
    report = runner.run_self_check("SENSETAG_SELF_CHECK", runner.program, "Ann.sensetag")
    assert_true(report["title"].startswith("Ann") and not report["messages"], report)
    invalid_file = runner.write_file("letter.sensetag", "Dear Ann, " * 99)
    report = runner.run_self_check("SENSETAG_SELF_CHECK", runner.windowed_program, runner.directory / invalid_file)
    assert_true(len(report["messages"]) == 1 and invalid_file in report["messages"][0], report)


def check_app_workers(runner: ProgramRunner) -> None:
    """Check that each executable of the app runs a job in a separate worker process."""
    for program in (runner.program, runner.windowed_program):
        report = runner.run_self_check("SENSETAG_WORKER_CHECK", program)
        assert_true(report["worker_pid"] != report["parent_pid"], f"{program} started no worker: {report}")


def check_app_extras(runner: ProgramRunner) -> None:
    """Check that the app explains why it has no extras."""
    text_file = runner.write_file("new.txt", "Guten Tag.")
    for arguments in (
        ("proposals", PROJECT, "--encoder", "english"),
        ("index", text_file, "--out", "new.index", "--tagger", "de_core_news_sm"),
    ):
        result = runner.run_process([runner.program, *arguments])
        assert_true(result.exit_code == 1 and "stand-alone app" in result.stderr, result.stderr)


def list_export_formats(runner: ProgramRunner) -> list[str]:
    """Return the formats in the export command's help."""
    help_text = runner.run_process([runner.program, "export", "--help"]).stdout.decode()
    [format_choices] = re.findall(r"--format (\w+\|\S+)", help_text)
    return format_choices.split("|")


def run(program: Path, app: bool = False) -> None:
    """Run every check on `program`, which is the stand-alone app if `app` is true. Exit on failure."""
    start_time = time.monotonic()
    with tempfile.TemporaryDirectory(" é ж", "sensetag ") as directory, ThreadPoolExecutor(2) as executor:
        runner = ProgramRunner(program, Path(directory))
        assert_true(re.search(rb"\d\.\d", runner.run_process([program, "--version"]).stdout), "--version")
        format_names = list_export_formats(runner)
        create_project(runner)
        annotation_futures = [
            executor.submit(annotate_pack, runner, "Ann", "money"),
            executor.submit(annotate_pack, runner, "Zoë", "river"),
        ]
        for future in annotation_futures:
            future.result()
        assert_true(runner.run_command("merge", PROJECT, "Ann.sensetag", "Zoë.sensetag")["tags"] >= 48, "merge")
        assert_true(len(runner.run_command("freeze", PROJECT, "v1")["releases"]) == 1, "freeze")
        checks = [check_windows, check_analyses, check_library_data]
        if app:
            checks += [check_app_workers, check_app_extras]
        check_futures = [executor.submit(check, runner) for check in checks]
        check_futures += [executor.submit(check_export, runner, format_name, app) for format_name in format_names]
        for future in check_futures:
            future.result()
    print(f"Passed in {time.monotonic() - start_time:.0f} s: {program}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sensetag", help="the program's path, or its name on PATH")
    parser.add_argument("--app", action="store_true", help="the program is the stand-alone app")
    options = parser.parse_args()
    program_path = shutil.which(options.sensetag)
    if program_path is None:
        sys.exit(f"{options.sensetag} is not an executable.")
    run(Path(program_path).absolute(), options.app)

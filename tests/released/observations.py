"""Read a project through the documented interface only, so that 0.2.0 and the working tree run the same code."""

import json
import shlex
from contextlib import suppress

from click.testing import CliRunner

from sensetag import CHECKER, LEAD, SensetagError
from sensetag.cli import main
from tests.compatibility.file_checksums import describe_file

BANK = "bank.n"
CRANE = "crane.n"
ANNOTATORS = ("Ann", "Bo", "Cyril")
RELEASE = "1.0"
EXPORT_FORMATS = ("senseval", "unified", "jsonl", "parquet", "csv", "xlsx", "conllu", "wic", "cas")
PACK_COMMANDS = (
    "status {}",
    "guidelines {}",
    "guidelines {} bank.n",
    "proposals {}",
    "senses {} bank.n",
    "lines {} bank.n --annotator Ann",
    "lines {} crane.n --annotator Ann",
    "rule list {} bank.n --annotator Ann",
    "check {}",
)
LEAD_COMMANDS = (
    *PACK_COMMANDS,
    "lines {} bank.n",
    "lines {} bank.n --annotator Bo",
    "lines {} crane.n --annotator Cyril",
    "lines {} crane.n --annotator '(spot check)'",
    "rule list {} bank.n --annotator Bo",
    "rule discover {} bank.n --annotator Bo",
    "kwic corpus.index bank.n --lines 2",
    "frequencies corpus.index --multiwords {}",
    "grid {}",
    "rounds {}",
    "rounds {} --round 1",
    "assign {}",
    "agreement {} --confusion bank.n",
    "disputes {}",
    "disputes {} bank.n",
    "spotcheck {}",
    "revise waiting {}",
    "dominance {} --spectrum zipf",
    "profile {} crane.n --annotator Ann",
    "domains {}",
    "gold {} --list stale",
    "freeze {}",
    "system list {}",
    "score --project {} --release 1.0 --part all --grain fine",
    "score --project {} --release 1.0 --part test --split 50,0,50 --seed 4 --grain fine",
    "merge {} ann-1.sensetag --preview",
)


def run_commands(commands, file_name):
    """Return the JSON document of each of `commands`, run on `file_name` in the working directory."""
    documents = {}
    for command in commands:
        arguments = shlex.split(command.format(file_name))
        result = CliRunner().invoke(main, [*arguments, "--json"], catch_exceptions=False)
        assert result.exit_code == 0, (command, result.output)
        documents[command] = json.loads(result.stdout)
    return documents


def read_sheet(project, lemma, annotator):
    """A gloss is read without those of merged senses, which 0.2.0 does not show."""
    sheet = project.sheet(lemma, annotator)
    tags = {}
    for row in sheet.rows():
        if any(row.tag):
            tags[row.line.id] = [row.tag.senses, row.tag.origin, row.tag.note, row.tag.unsure, row.tag.example]
    return {
        "tags": sorted(tags.items()),
        "conflicts": sorted((line_id, sorted(senses)) for line_id, senses in sheet.conflicts.items()),
        "rules": [[rule.pattern, rule.sense, rule.enabled] for rule in sheet.rules],
        "senses": [[sense.id, sense.gloss.partition("; ")[0]] for sense in sheet.senses],
    }


def read_label_sheet(project, annotator):
    """Return the work of `annotator` in a project that has only `BANK`."""
    return json.loads(json.dumps(read_sheet(project, BANK, annotator)))


def read_pack_state(project, annotator):
    """Return the lines, tags, rules and senses that `annotator` sees."""
    state = {}
    for lemma in (BANK, CRANE):
        state[lemma] = read_sheet(project, lemma, annotator)
        state[lemma]["lines"] = [line.id for line in project.sheet(lemma, annotator).lines]
    return json.loads(json.dumps(state))


def read_lead_state(project):
    """Return everyone's work, the entries, and which rulings are stale."""
    state = {}
    for lemma in (BANK, CRANE):
        for annotator in (*ANNOTATORS, LEAD, CHECKER):
            sheet = read_sheet(project, lemma, annotator)
            del sheet["senses"]
            state[f"{lemma} {annotator}"] = sheet
        entry = [sense for sense, _ in project.revise(lemma).senses()]
        state[lemma] = [[sense.id, sense.gloss, sense.parent, sense.status, sense.into] for sense in entry]
    state["stale"] = project.gold_counts().stale
    return json.loads(json.dumps(state))


def replay_stack(project, annotator, read_state):
    """Redo every step of `annotator`, undo every step, and redo them again. Return each label and resulting state."""
    results = []
    for move in (project.redo, project.undo, project.redo):
        with suppress(SensetagError):
            while change := move(annotator):
                results.append([change.label, read_state(project)])
    return results


def export_release(project, output_directory):
    """Export `RELEASE` in every format, with and without a split. Return a checksum of each file of records."""
    for format_name in EXPORT_FORMATS:
        project.export(format_name, output_directory / format_name, release=RELEASE, raw=True)
    for format_name in ("senseval", "jsonl", "csv"):
        directory = output_directory / f"{format_name}-split"
        project.export(format_name, directory, release=RELEASE, split=(50, 0, 50), seed=4)
    checksums = {}
    for path in sorted(output_directory.glob("*/*")):
        if path.name.endswith(".gold.key.txt"):
            path.write_text("".join(sorted(path.read_text("utf-8").splitlines(keepends=True))), "utf-8", newline="\n")
        if not path.name.endswith((".card.md", ".manifest.json")):
            checksums[path.relative_to(output_directory).as_posix()] = describe_file(path)
    return checksums


def export_test_line_ids(project, output_directory):
    """Export the current gold with the split that the fixture has exported, and return the test partition's ids."""
    project.export("jsonl", output_directory, split=(60, 0, 40), seed=5, overwrite=True)
    [path] = output_directory.glob("*test.jsonl")
    return sorted(json.loads(line)["id"] for line in path.read_text("utf-8").splitlines())

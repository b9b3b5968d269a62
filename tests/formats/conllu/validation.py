"""Universal Dependencies' own validator, and comparisons that share no code with the product."""

import re

import pytest


def list_validation_errors(paths, level, language="ud"):
    """Return the validator's errors for `paths`, which are validated together as a treebank's files are."""
    udtools = pytest.importorskip("udtools", reason="needs the dev extra")
    state = udtools.Validator(lang=language, level=level, output=None).validate_files([str(path) for path in paths])
    return [f"{incident.testid}: {incident.message}" for incident in state.error_tracker if incident.is_error()]


def write_with_flat_trees(path):
    """Write a copy of an unparsed file in which the first word heads the others. Level 2 requires a tree."""
    lines = []
    for line in path.read_text("utf-8").split("\n"):
        cells = line.split("\t")
        if cells[0].isdigit() and cells[6] == "_":
            cells[6:8] = ["0", "root"] if cells[0] == "1" else ["1", "dep"]
        lines.append("\t".join(cells))
    copy_path = path.with_name(f"{path.name}.flat")
    copy_path.write_text("\n".join(lines), "utf-8", newline="\n")
    return copy_path


def remove_sense_attributes(text):
    """Return `text` without the MISC attributes whose names start with `Sense`."""
    lines = []
    for line in text.split("\n"):
        start, tab, misc = line.rpartition("\t")
        if tab and not line.startswith("#"):
            misc = "|".join(item for item in misc.split("|") if not item.startswith("Sense")) or "_"
        lines.append(start + tab + misc)
    return "\n".join(lines)


def tag_first_words(text):
    """Return `text` with a sense on the first word of each sentence."""

    def add_sense(match):
        return f"{match[1]}Sense=1" if match[2] == "_" else f"{match[1]}{match[2]}|Sense=1"

    return re.sub(r"^(1\t.*\t)(.*)$", add_sense, text, flags=re.MULTILINE)

"""Read projects and exports into values that tests can compare."""

import json
import unicodedata
from typing import NamedTuple


class GoldLine(NamedTuple):
    """A gold line, with its text normalized to what every format preserves."""

    lemma: str
    left: str
    keyword: str
    right: str
    senses: tuple[str, ...]


def normalize_text(text):
    """Remove whitespace, convert to NFC as CoNLL-U does, and replace the control character that XML lacks."""
    return "".join(unicodedata.normalize("NFC", text).split()).replace("\x01", "\ufffd")


def read_gold_lines(project):
    """Return the project's gold lines by id."""
    gold_lines = {}
    for lemma_status in project.status():
        for line, tag, _ in project.lines(lemma_status.lemma):
            if tag.senses and "not-this-lemma" not in tag.senses:
                left, keyword, right = map(normalize_text, line.split_at_keyword())
                gold_lines[line.id] = GoldLine(
                    lemma=line.lemma, left=left, keyword=keyword, right=right, senses=tag.senses
                )
    return gold_lines


def read_json_lines(path):
    """Return the objects in a JSON Lines file."""
    return [json.loads(row) for row in path.read_text("utf-8").split("\n") if row]


def read_export_bytes(report):
    """Return the content of each exported file, by name."""
    return {path.name: path.read_bytes() for path in report.files}

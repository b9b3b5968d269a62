"""The output of `attach` for a changed dictionary: its questions, a sense map to edit, and its report."""

import csv
import io
import json
from pathlib import Path
from typing import Any

import click

import sensetag
from sensetag.cli.common import output
from sensetag.errors import InputError
from sensetag.inventory.records import (
    AmbiguousSensesError,
    DictionaryChanges,
    SenseChange,
    SenseQuestion,
    build_map_rows,
)
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import Sense

_MAX_LISTED_CANDIDATES = 5
_MAX_LISTED_CHANGES = 20
_MAX_GLOSS_LENGTH = 60


def _serialize_question(question: SenseQuestion) -> dict[str, Any]:
    candidates = [
        {
            "id": candidate.sense.id,
            "gloss": candidate.sense.gloss,
            "similarity": round(candidate.similarity, 3),
            "successor_of": candidate.matched_id or None,
        }
        for candidate in question.candidates
    ]
    return {
        "lemma": question.lemma,
        "id": question.sense.id,
        "gloss": question.sense.gloss,
        "tags": question.tag_count,
        "likely": question.likely_id or None,
        "candidates": candidates,
    }


def _serialize_change(change: SenseChange) -> dict[str, str]:
    return {
        "lemma": change.lemma,
        "old_id": change.before.id,
        "new_id": change.after.into or change.after.id,
        "old_gloss": change.before.gloss,
        "new_gloss": change.after.gloss,
    }


def serialize_changes(changes: DictionaryChanges) -> dict[str, Any]:
    """Return the JSON object that reports every changed sense."""
    document: dict[str, Any] = {"carried": changes.carried_count, "added": changes.added_count}
    for kind, sense_changes in changes.changes_by_kind.items():
        document[kind] = [_serialize_change(change) for change in sense_changes]
    return document


def format_changes(changes: DictionaryChanges) -> list[output.Section]:
    """Return the summary, and a table of the first changes of each kind."""
    rows = []
    omitted_count = 0
    for kind, sense_changes in changes.changes_by_kind.items():
        omitted_count += len(sense_changes[_MAX_LISTED_CHANGES:])
        for change in sense_changes[:_MAX_LISTED_CHANGES]:
            row = _serialize_change(change)
            gloss = row.pop("new_gloss")
            del row["old_gloss"]
            rows.append({"change": kind, **row, "gloss": gloss[:_MAX_GLOSS_LENGTH]})
    sections: list[output.Section] = [changes.summary, rows]
    if omitted_count:
        sections.append(f"… and {format_count(omitted_count, 'more change')}.")
    return sections


def _describe_sense(sense: Sense) -> str:
    text = f"{sense.id}: {sense.gloss or '(no gloss)'}"
    return "".join(character if character.isprintable() else " " for character in text)


def _format_question(question: SenseQuestion) -> str:
    lines = [f"{question.lemma} {_describe_sense(question.sense)} ({format_count(question.tag_count, 'tag')})"]
    for candidate in question.candidates[:_MAX_LISTED_CANDIDATES]:
        marker = "likely" if candidate.sense.id == question.likely_id else ""
        remark = f" (merges with the old {candidate.matched_id})" if candidate.matched_id else ""
        lines.append(f"  {marker:>6}  {_describe_sense(candidate.sense)}{remark}")
    if omitted_candidates := question.candidates[_MAX_LISTED_CANDIDATES:]:
        lines.append(f"          … and {format_count(len(omitted_candidates), 'less similar sense')}; see --json")
    return "\n".join(lines)


def _format_csv(rows: list[dict[str, object]]) -> str:
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return buffer.getvalue()


def report_questions(error: AmbiguousSensesError, map_path: Path | None, as_json: bool) -> None:
    """Print the questions on stderr, and the map to edit on stdout or into a new file at `map_path`."""
    map_rows = build_map_rows([*error.answered_questions, *error.questions])
    if as_json:
        click.echo(json.dumps({"questions": [_serialize_question(question) for question in error.questions]}))
    else:
        output.print_warnings(f"{_format_question(question)}\n" for question in error.questions)
    if map_path:
        if map_path.exists():
            raise InputError(map_path, "already exists, and may hold your answers. Give --write-map a new path.")
        sensetag.write_csv(map_rows, map_path)
        output.print_warnings([f"Wrote {map_path}. Check its new ids, and pass it as --map."])
    elif not as_json:
        output.print_warnings(["Save this map, check its new ids, and pass it as --map (--write-map saves it):"])
        click.echo(_format_csv(map_rows), nl=False)

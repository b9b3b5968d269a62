"""Read and write a sampling scheme as TOML."""

import json
import tomllib
from collections.abc import Iterable

from sensetag.errors import InputError, SensetagError
from sensetag.files.sources import InputFile
from sensetag.records.scheme import Scheme

_MATRIX_KEYS = ("quotas", "lines")
_COMMENT_BY_KEY = {
    "where": 'a subcorpus, such as { genre = ["news", "fiction"] }',
    "spread": "a field, such as genre, to draw each lemma's lines evenly across",
    "skip_duplicates": "pass over a line whose sentence is already among the lemma's",
    "reserves": "spare lines, as a share of each lemma's",
    "level": "only the lemmas with this value on the further axis",
    "class": "n, v, a, r or all",
    "frequency_by": '"rank": `frequency` gives band sizes; "count": each band\'s lowest frequency',
    "frequency": "one more band takes the rest",
    "polysemy": "the most senses in each band; one more band takes the rest",
    "quotas": "lemmas to draw: polysemy bands down, frequency bands across",
    "lines": "lines per lemma",
}


def read_scheme_file(source: InputFile) -> Scheme:
    """Return the scheme in `source`. Raise `InputError` if the TOML or the scheme is invalid."""
    text = source.read_decoded_text()
    try:
        return Scheme.from_dict(tomllib.loads(text))
    except (ValueError, RecursionError, SensetagError) as error:
        raise InputError(source.name, f"is not a valid scheme. {error}") from error


def serialize_scheme(scheme: Scheme) -> str:
    """Return `scheme` as TOML.

    No TOML library is used, so that each matrix is aligned like the grid and each key has a comment.
    """
    document = scheme.to_dict()
    lines = ["# A sensetag sampling scheme.", "", "[draw]"]
    for key, value in document["draw"].items():
        lines.append(_format_setting(key, value))
    for grid in document["grid"]:
        lines += ["", "[[grid]]"]
        for key, value in grid.items():
            if key in _MATRIX_KEYS:
                lines += _format_matrix(key, value)
            elif key != "level" or value:
                lines.append(_format_setting(key, value))
    return "\n".join(lines) + "\n"


def _format_setting(key: str, value: object) -> str:
    """Return a commented TOML assignment. A JSON value is valid TOML if its objects use `=` instead of `:`."""
    toml_value = json.dumps(value, ensure_ascii=False, separators=(", ", " = "))
    return f"{key} = {toml_value}  # {_COMMENT_BY_KEY[key]}"


def _format_matrix(key: str, matrix: Iterable[Iterable[int]]) -> list[str]:
    """Return the lines of a commented TOML assignment, with one line per row of `matrix`."""
    lines = [f"{key} = [  # {_COMMENT_BY_KEY[key]}"]
    for row in matrix:
        cells = ", ".join(f"{count:3}" for count in row)
        lines.append(f"    [{cells}],")
    lines.append("]")
    return lines

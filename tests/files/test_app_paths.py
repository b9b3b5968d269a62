from pathlib import Path

import pytest

from sensetag.files.app_paths import parse_typed_path


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" ", None),
        (' "a b.txt" ', Path("a b.txt")),
        ("~/a", Path.home() / "a"),
        ("~no-such-user", Path("~no-such-user")),
    ],
)
def test_parse_typed_path_strips_quotes_and_expands_known_users(text, expected):
    assert parse_typed_path(text) == expected

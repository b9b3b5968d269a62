"""`sensetag check` reports each violated invariant of a project file."""

import pytest

from tests.store.sql_helpers import execute_statements
from tests.support.teams import list_line_ids


@pytest.mark.parametrize(
    ("statement", "expected_message"),
    [
        ("UPDATE tags SET senses = 'U' WHERE lemma = 'bank.n'", "1 tag at odds with the log"),
        ("DELETE FROM tags WHERE lemma = 'bank.n'", "1 tag at odds with the log"),
        ("DELETE FROM judgements WHERE annotator = 'Ann' AND replaces IS NULL", "1 judgement missing"),
        ("UPDATE tags SET given = '[[' WHERE lemma = 'bank.n'", "tags that cannot be read"),
        ("DELETE FROM senses WHERE id = 'river'", "1 tag with a sense that the lemma lacks"),
        ("DELETE FROM sentences WHERE number = 2", "without all their sentences"),
        ("DELETE FROM documents WHERE number = 1", "without a document"),
        ("DELETE FROM lines WHERE lemma = 'bank.n'", "2 judgements on a line that is missing"),
        ("DELETE FROM annotators WHERE name = 'Ann'", "rows of `judgements` that name something missing"),
        ("UPDATE lines SET start = 'x' WHERE rank = 1", "of `lines` with a value of the wrong kind"),
    ],
)
def test_check_reports_violation(statement, expected_message, project, cli):
    for sense in ("money", "river"):
        project.tag(list_line_ids(project)[0], sense, "Ann")
    assert cli("check", project.path) == {"sound": True, "faults": []}
    execute_statements(project.path, statement)
    result = cli.run_command("check", project.path)
    assert result.exit_code == 1, result.output
    assert expected_message in result.stdout

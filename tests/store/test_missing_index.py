"""A project file is self-contained: only sampling needs the corpus index."""

from sensetag import LEAD
from tests.support.teams import BANK, ProjectCopies, get_senses_by_line, list_line_ids


def test_missing_index_blocks_only_sampling_until_reattached(project, tmp_path, cli, write):
    path = project.path
    line_ids = list_line_ids(project)
    index_path = path.with_suffix(".index")
    project.attach(index_path)
    moved_index_path = index_path.rename(tmp_path / "moved.index")

    for annotator, sense in (("Ann", "money"), ("Bo", "river")):
        cli("tag", path, line_ids[0], sense, "--annotator", annotator)
    assert cli("rule", "add", path, BANK, '"river" @[]', "river", "--annotator", "Ann")["matches"]
    sheet = project.sheet(BANK, "Ann", suggest=True)
    assert sheet.sketch()
    assert sheet.accept_rule().tags
    assert cli("agreement", path)["lemmas"]
    assert [line.id for line in project.disputes(BANK).lines] == line_ids[:1]
    project.tag(line_ids[0], "money", LEAD)
    with ProjectCopies(tmp_path) as copies:
        project.merge(copies.open_pack(project, "Ann").path)
    project.freeze("1")
    for export_format in ("senseval", "unified", "jsonl", "csv", "conllu", "wic"):
        assert cli("export", path, "--format", export_format, "--out", tmp_path / "gold")["lines"]
    answers_path = write("system.txt", f"{BANK} {line_ids[0]} money\n")
    assert cli("score", answers_path, "--project", path)["systems"][0]["precision"] == 1
    assert cli("dominance", path)["lemmas"]
    assert cli("grid", path)["cells"]
    assert project.report(tmp_path / "report.html").exists()

    assert "locate it again" in cli.run_expecting_error("sample", path, "--seed", 2)
    cli("attach", path, "--corpus", moved_index_path)
    assert cli("sample", path, "--seed", 2)["lemmas"]
    assert get_senses_by_line(project)[line_ids[0]] == ("money",)
    assert project.check() == []

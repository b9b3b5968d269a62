"""The manual's examples run."""

import csv
import gzip
import re
import shlex
import shutil
import tarfile
from pathlib import Path

import openpyxl
import pytest

import sensetag

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"


def read_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS_DIRECTORY / page).read_text("utf-8"), re.S)


def list_shell_examples():
    """Return every shell block except the worked examples of scoring and of a sense map, which have their own tests."""
    examples = []
    for page in sorted(DOCS_DIRECTORY.glob("*.md")):
        for block in read_code_blocks(page.name, "sh"):
            if "english/key" not in block and "--write-map" not in block:
                examples.append(pytest.param(block, id=page.name))
    return examples


@pytest.fixture
def example_files(data, project, write, tmp_path, monkeypatch):
    """Files with the names that the manual uses."""
    monkeypatch.chdir(tmp_path)
    for name in ("nltk_data/corpora/brown.zip", "bnc-kilgarriff/all.num.o5"):
        shutil.copyfile(data / name, Path(name).name)
    write(
        "english-wordnet-2024.xml.gz", gzip.compress((data / "wn-lmf-samples/wn-tests/mini-lmf-1.0.xml").read_bytes())
    )
    with tarfile.open("omw-1.4.tar.xz", "w:xz", preset=0) as archive:
        archive.add(data / "omw-small/omw-da.xml", "omw-da/omw-da.xml")
    workbook = openpyxl.Workbook()
    for row in csv.reader(read_code_blocks("dictionaries.md", "csv")[0].splitlines()):
        workbook.active.append(row)
    workbook.save("senses.xlsx")
    write("wb.csv", "Bank;die;Geldhaus\n")
    write("belege.csv", "Wort;Beleg;Lesart\nBank;Die **Bank** ist zu.;1\n")
    for name in ("t.sensetag", "my.sensetag"):
        shutil.copyfile(project.path, name)
    _, key, sense_map, *_ = project.export("senseval", "exported").files
    for name, source in (("gold.key", key), ("gold.sensemap", sense_map), ("answers.txt", key), ("a.txt", key)):
        shutil.copyfile(source, name)
    shutil.copyfile(project.export("jsonl", "exported").files[0], "b.jsonl")


@pytest.mark.parametrize("block", list_shell_examples())
def test_shell_example_runs(block, example_files, cli, qapp):
    for line in block.splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "sensetag"
        assert cli(*arguments)


def test_sense_map_example_runs(write, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dictionary_path = write("edition1.csv", "lemma,gloss\nbank.n,a lender\nbank.n,land beside a river\n")
    write("edition2.csv", "lemma,gloss\nbank.n,the sloping side of a river\nbank.n,a lender\n")
    with sensetag.Project.new("study.sensetag", inventory=dictionary_path) as project:
        project.import_files(write("lines.csv", "lemma,id,left,keyword,right\nbank.n,a,The muddy,bank,.\n"))
        project.tag("a", "2", "Ann")
    [block] = [block for block in read_code_blocks("dictionaries.md", "sh") if "--write-map" in block]
    asking_arguments, answering_arguments = [shlex.split(line, comments=True)[1:] for line in block.splitlines()]
    assert cli.run_command(*asking_arguments).exit_code == 1
    with Path("map.csv").open(encoding="utf-8-sig", newline="") as stream:
        [row] = csv.DictReader(stream)
    write("map.csv", f"lemma,old id,new id\n{row['lemma']},{row['old id']},1\n")
    cli(*answering_arguments)
    gloss_by_id = {sense["id"]: sense["gloss"] for sense in cli("senses", "study.sensetag", "bank.n")["senses"]}
    [line] = cli("lines", "study.sensetag", "bank.n")["lines"]
    assert [gloss_by_id[sense_id] for sense_id in line["senses"]] == ["the sloping side of a river"]


def test_search_example_runs(brown, monkeypatch):
    monkeypatch.chdir(brown.path.parent)
    namespace = {"sensetag": sensetag}
    exec(read_code_blocks("searching.md", "python")[0], namespace)
    assert 0 < namespace["found"].hits < brown.kwic("bank.n").hits


def test_api_example_runs_and_listed_members_exist(tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    exec(read_code_blocks("api.md", "python")[0], namespace)
    assert (tmp_path / "gold/try.jsonl").exists()
    owners = {"`Corpus`": sensetag.Corpus, "`Project`": sensetag.Project, "`Sheet`": namespace["sheet"]}
    for owner, members in re.findall(
        r"^\| (\S+?)(?:: \w+)? \| (`.*) \|$", (DOCS_DIRECTORY / "api.md").read_text("utf-8"), re.M
    ):
        assert [
            name for name in re.findall(r"`(\w+)`", members) if not hasattr(owners.get(owner, sensetag), name)
        ] == []


def test_team_api_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    exec(read_code_blocks("api.md", "python")[1], namespace)
    assert namespace["disputes"].tagged_count == 3


def test_scheme_example_loads(project, write):
    assert project.grid(write("s.toml", read_code_blocks("formats.md", "toml")[0])).total_lines == 23_000


def test_links_resolve():
    for page in [*DOCS_DIRECTORY.glob("*.md"), DOCS_DIRECTORY.parent / "README.md"]:
        for file, anchor in re.findall(r"\]\(([^)#:]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            assert (page.parent / file).exists(), (page.name, file)
            if anchor:
                assert f"# {anchor.replace('-', ' ')}\n" in (page.parent / file).read_text("utf-8").lower(), anchor

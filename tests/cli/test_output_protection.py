"""No output option of any command replaces a project, a pack with unmerged work, or an input."""

import re
import shutil
from typing import NamedTuple

import click
import pytest

import sensetag
from sensetag.cli import main
from sensetag.errors import InputError
from tests.cli.test_help import collect_leaf_commands


class OutputCase(NamedTuple):
    arguments: str
    """The arguments between the command and the output's path, which comes last."""
    file_name: str
    is_directory: bool = False
    """Whether the option names the directory of `file_name`."""
    input_arguments: str = ""
    """Arguments with which the command also reads the file OUTPUT, which has the content of `input_source`."""
    input_source: str = ""


SCHEME_INPUT = {"input_arguments": "--scheme OUTPUT", "input_source": "scheme.toml"}
CASE_BY_OPTION = {
    ("index", "--out"): OutputCase("corpus.vrt --out", "new.index", False, "OUTPUT", "corpus.vrt"),
    ("scheme", "--save"): OutputCase("t.sensetag --reserves 0.3 --save", "s.toml", **SCHEME_INPUT),
    ("rule export", "--out"): OutputCase("t.sensetag --annotator Tutorial --overwrite --out", "rules.json"),
    ("rule silver", "--out"): OutputCase("t.sensetag --annotator Tutorial --overwrite --out", "t.silver.jsonl", True),
    ("pack", "--out"): OutputCase("t.sensetag --annotator Ann --overwrite --out", "out.sensetag"),
    ("send", "--out"): OutputCase("bo.sensetag --overwrite --out", "out.sensetag"),
    ("spectrum", "--plot"): OutputCase("zipf --plot", "plot.png"),
    ("table", "--csv"): OutputCase("1 --csv", "table.csv"),
    ("dominance", "--plot"): OutputCase("t.sensetag --plot", "plot.pdf"),
    ("profile", "--plot"): OutputCase("t.sensetag bank.n --plot", "plot.csv"),
    ("profile", "--curve"): OutputCase("t.sensetag bank.n --curve", "plot.csv"),
    ("domains", "--plot"): OutputCase("t.sensetag --lemma bank.n --overwrite --plot", "plot.csv"),
    ("domains", "--lexicon"): OutputCase("t.sensetag --overwrite --lexicon", "lexicon.csv"),
    ("export", "--out"): OutputCase("t.sensetag --format csv --overwrite --out", "t.csv", True),
    ("score", "--plot"): OutputCase("mine.txt --key key.txt --plot mine", "other.csv", False, "OUTPUT", "answers.csv"),
    ("report", "--out"): OutputCase("t.sensetag --overwrite --out", "report.html"),
    ("restore", "--out"): OutputCase("t.sensetag --out", "out.sensetag"),
    ("recover", "--out"): OutputCase("t.sensetag --out", "out.sensetag"),
}
OPTIONS_THAT_NEVER_OVERWRITE = {("index", "--out"), ("restore", "--out"), ("recover", "--out")}
OPTIONS_WITH_INPUTS = [option for option, case in CASE_BY_OPTION.items() if case.input_arguments]
INPUT_FLAGS = {
    "--axis", "--corpus", "--encoder", "--folder", "--frequencies", "--inventory", "--key", "--map", "--multiwords",
    "--polysemy", "--project", "--scheme", "--sense-map", "--spectrum", "--tags",
}  # fmt: skip
PATH_OPTION_PATTERN = re.compile(
    r"\b(FILE|FOLDER|DIRECTORY|PATH|INDEX)\b|_(paths?|files?|directory)\b|--out|\b(Also write|Write|Save) "
)


def read_tree(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def template_directory(tutorial_folder, tmp_path_factory):
    directory = shutil.copytree(tutorial_folder, tmp_path_factory.mktemp("outputs") / "template")
    sensetag.Project.new(directory / "other.sensetag").close()
    with sensetag.Project(directory / "t.sensetag") as project:
        line_ids = [row.line.id for row in project.lines("bank.n")]
        project.tag(line_ids[::2], "money", "Tutorial")
        project.tag(line_ids[1::2], "river", "Tutorial")
        project.save_scheme(directory / "scheme.toml")
    # Packs are made from a copy, because lines that are out in a pack are not gold.
    with sensetag.Project(shutil.copy(directory / "t.sensetag", directory / "copy.sensetag")) as project:
        project.pack("Ann", directory / "ann.sensetag")
        project.pack("Bo", directory / "bo.sensetag")
    with sensetag.Project(directory / "ann.sensetag") as pack:
        pack.tag(line_ids[:3], "money", "Ann")
    (directory / "corpus.vrt").write_text("<s>\nbanks\tNNS\tbank\n</s>\n")
    for name in ("key.txt", "mine.txt"):
        (directory / name).write_text("bank.n a1 money\nbank.n a2 river\n")
    (directory / "answers.csv").write_text("id,sense\na1,money\na2,money\n")
    return directory


@pytest.fixture
def working_directory(template_directory, tmp_path, monkeypatch):
    directory = shutil.copytree(template_directory, tmp_path / "work")
    (directory / "out").mkdir()
    monkeypatch.chdir(directory)
    return directory


def lose_latest_tag(project_path):
    """Tag a line, then replace the project with its earlier content."""
    earlier_content = project_path.read_bytes()
    with sensetag.Project(project_path) as project:
        project.tag([project.lines("crane.n")[0].line.id], "U", "Tutorial")
    project_path.write_bytes(earlier_content)


def build_command(option, working_directory, include_input=False):
    """Return the command's arguments and the path of the file that it writes."""
    command_name, _ = option
    case = CASE_BY_OPTION[option]
    if command_name == "restore":
        with sensetag.Project("t.sensetag") as project:
            project.back_up()
    elif command_name == "recover":
        lose_latest_tag(working_directory / "t.sensetag")
    output_path = working_directory / "out" / case.file_name
    arguments = [*command_name.split(), *case.arguments.split()]
    arguments.append(output_path.parent if case.is_directory else output_path)
    if include_input:
        arguments += [output_path if word == "OUTPUT" else word for word in case.input_arguments.split()]
    return arguments, output_path


def assert_refused(cli, arguments, output_path, working_directory):
    files = read_tree(working_directory)
    assert output_path.name in cli.run_expecting_error(*arguments)
    assert read_tree(working_directory) == files


@pytest.mark.parametrize("option", CASE_BY_OPTION, ids=" ".join)
def test_output_refuses_projects_and_packs_and_replaces_ordinary_file(cli, working_directory, option):
    arguments, output_path = build_command(option, working_directory)
    for protected_name in ("other.sensetag", "ann.sensetag"):
        shutil.copy(protected_name, output_path)
        assert_refused(cli, arguments, output_path, working_directory)
    output_path.unlink()
    output_path.symlink_to(working_directory / "t.sensetag")
    assert_refused(cli, arguments, output_path, working_directory)

    output_path.unlink()
    if option not in OPTIONS_THAT_NEVER_OVERWRITE:
        output_path.write_text("ordinary")
    cli(*arguments)
    assert output_path.is_dir() or output_path.read_bytes() != b"ordinary"


@pytest.mark.parametrize("option", OPTIONS_WITH_INPUTS, ids=" ".join)
def test_output_refuses_input_of_same_command(cli, working_directory, option):
    arguments, output_path = build_command(option, working_directory, include_input=True)
    shutil.copy(CASE_BY_OPTION[option].input_source, output_path)
    assert_refused(cli, arguments, output_path, working_directory)


@pytest.mark.parametrize(
    ("flag", "content"),
    [
        ("--key", "bank.n a1 money\n"),
        ("--train", "bank.n b1 money\n"),
        ("--sense-map", "money\nriver\n"),
        ("--frequencies", "lemma,frequency\nbank.n,100\n"),
        ("--inventory", "lemma,sense,gloss\nbank.n,money,a firm\nbank.n,river,a slope\n"),
        ("--polysemy", "lemma,senses\nbank.n,2\n"),
    ],
)
def test_score_plot_refuses_each_input_option(cli, working_directory, flag, content):
    input_path = working_directory / "input.csv"
    input_path.write_text(content)
    arguments = ["score", "mine.txt", "--key", "key.txt", flag, input_path, "--plot", "mine", "input.csv"]
    if flag == "--polysemy":
        (working_directory / "frequencies.csv").write_text("lemma,frequency\nbank.n,100\n")
        arguments += ["--frequencies", "frequencies.csv"]
    assert "is an input of this operation" in cli.run_expecting_error(*arguments)
    assert input_path.read_text() == content


def test_index_refuses_directory_that_holds_its_input(cli, working_directory):
    shutil.copy("corpus.vrt", "t.index/corpus.arrow")
    arguments = ["index", "corpus.vrt", "t.index/corpus.arrow", "--out", "t.index"]
    assert_refused(cli, arguments, working_directory / "t.index", working_directory)


@pytest.mark.parametrize("command", ["new", "semcor"])
def test_project_creation_leaves_existing_pack_unchanged(cli, working_directory, command):
    content = (working_directory / "ann.sensetag").read_bytes()
    cli.run_command(command, "ann.sensetag")
    assert (working_directory / "ann.sensetag").read_bytes() == content


def test_save_scheme_refuses_scheme_that_it_reads(working_directory):
    with sensetag.Project("t.sensetag") as project:
        with pytest.raises(InputError, match="is an input of this operation"):
            project.save_scheme("scheme.toml", "scheme.toml")
        project.revise_scheme("scheme.toml", reserves=0.25)
        project.save_scheme("scheme.toml")
    assert "0.25" in (working_directory / "scheme.toml").read_text()


def test_every_path_option_is_a_tested_output_or_a_declared_input():
    output_options = set()
    for command_name, command in collect_leaf_commands(main).items():
        for option in command.params:
            if not isinstance(option, click.Option) or option.is_flag or option.opts[0] in INPUT_FLAGS:
                continue
            description = f"{option.opts[0]} {option.name} {option.metavar} {option.help}"
            if isinstance(option.type, click.Path | click.File) or PATH_OPTION_PATTERN.search(description):
                output_options.add((command_name, option.opts[0]))
    # `test_write_map_never_replaces_a_file` covers the option whose command always fails.
    assert output_options == {*CASE_BY_OPTION, ("attach", "--write-map")}


@pytest.mark.parametrize("file_name", ["other.sensetag", "ann.sensetag", "edition.csv", "key.txt"])
def test_write_map_never_replaces_a_file(cli, working_directory, file_name):
    (working_directory / "edition.csv").write_text("lemma,id,gloss\nbank.n,tilt,tilt of an aircraft\n")
    files = read_tree(working_directory)
    message = cli.run_expecting_error("attach", "t.sensetag", "--inventory", "edition.csv", "--write-map", file_name)
    assert file_name in message
    assert "already exists" in message
    assert read_tree(working_directory) == files


@pytest.mark.parametrize("header", ["lemma,id,gloss", '"Headword";"Definition"', "lemma,left,keyword", "word,freq"])
def test_chart_data_refuses_source_table(cli, working_directory, header):
    output_path = working_directory / "source.csv"
    output_path.write_text(f"{header}\n")
    assert_refused(cli, ["dominance", "t.sensetag", "--plot", output_path], output_path, working_directory)


def test_result_tables_replace_each_other(cli, working_directory):
    for arguments in ("table 1 --csv", "table 2 --csv", "spectrum zipf --plot", "dominance t.sensetag --plot") * 2:
        cli(*arguments.split(), "results.csv")
    assert (working_directory / "results.csv").read_text("utf-8-sig").startswith("series,lemma")

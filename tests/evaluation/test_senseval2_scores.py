"""Reproduce the official Senseval-2 English lexical sample scores, and the manual's example that uses them."""

import re
import shlex

import pytest
from pytest import approx

import sensetag
from tests.compatibility.test_manual import DOCS_DIRECTORY, read_code_blocks

GRAINS = ["fine", "mixed", "coarse"]
OFFICIAL_CREDITS = {
    "jhu_english-JHU_final": {"fine": 2780, "mixed": 2945.11, "coarse": 3086},
    "SMUls-": {"fine": 2763, "mixed": 2942.99, "coarse": 3080},
    "kunlp-": {"fine": 2724, "mixed": 2890, "coarse": 3016},
    "manning-cs224n": {"fine": 2670, "mixed": 2833.29, "coarse": 2981},
    "baseline_commonset": {"fine": 2061, "mixed": 2231.32, "coarse": 2401},
    "david_fal-UNED-LS-U": {"fine": 1736.17, "mixed": 1998.44, "coarse": 2238.17},
}
"""Each system's total credit at each grain, from scorer2 with a sense map that lists every sense."""


@pytest.fixture
def task_directory(data):
    return data / "senseval2-lexsample/english"


def get_official_credits(grain):
    return {name: credit_by_grain[grain] for name, credit_by_grain in OFFICIAL_CREDITS.items()}


def run_shell_block(cli, shell_block, directory):
    """Run each `sensetag` command in the block, expanding globs in `directory`, and return the JSON outputs."""
    outputs = []
    for command in shell_block.replace("\\\n", "").splitlines():
        arguments = []
        for argument in shlex.split(command)[1:]:
            if "*" in argument:
                arguments += sorted(directory.glob(argument))
            else:
                arguments.append(argument)
        outputs.append(cli(*arguments))
    return outputs


def parse_score_table(markdown):
    """Return the rows of the Markdown table whose first heading is `System`, each as a list of cell texts."""
    table_text = re.search(r"\| System .*?\n\n", markdown, re.DOTALL)[0]
    return [line[2:-2].split(" | ") for line in table_text.strip().splitlines()]


@pytest.mark.parametrize("grain", GRAINS)
def test_key_scoring_reproduces_official_scores(task_directory, cli, grain):
    answer_paths = task_directory.glob("*.gz")
    key_options = ["--key", task_directory / "key", "--sense-map", task_directory / "sensemap"]
    systems = cli("score", *answer_paths, *key_options, "--grain", grain)["systems"]

    expected_credits = get_official_credits(grain)
    assert {system["name"]: system["correct"] for system in systems} == approx(expected_credits, abs=0.01)
    last_system = systems[-1]
    expected_credit = expected_credits["david_fal-UNED-LS-U"]
    assert last_system["precision"] == approx(expected_credit / 4324, abs=1e-5)
    assert last_system["recall"] == approx(expected_credit / 4328, abs=1e-5)
    assert last_system["unanswered"] == 4
    assert len(last_system["lemmas"]) == 73


def test_manual_example_produces_documented_scores(data, task_directory, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "english").symlink_to(task_directory)
    (tmp_path / "all.num.o5").symlink_to(data / "bnc-kilgarriff/all.num.o5")
    *_, score_output, report_output = run_shell_block(cli, read_code_blocks("scoring.md", "sh")[1], tmp_path)

    manual_text = (DOCS_DIRECTORY / "scoring.md").read_text("utf-8")
    score_by_name = {score["name"]: score for score in score_output["systems"] + score_output["bounds"]}
    header_row, _, lemma_count_row, *system_rows = parse_score_table(manual_text)
    cell_names = header_row[2:]
    assert len(system_rows) == 7
    for system_name, documented_recall, *documented_cell_recalls in system_rows:
        score = score_by_name[system_name]
        cell_by_name = {cell["name"]: cell for cell in score["cells"]}
        cells = [cell_by_name[cell_name] for cell_name in cell_names]
        assert documented_recall == f"{100 * score['recall']:.1f}"
        assert documented_cell_recalls == [f"{100 * cell['value']:.0f}" for cell in cells]
        assert lemma_count_row[2:] == [str(cell["lemmas"]) for cell in cells]
    assert all(lemma["cell"] for lemma in score_by_name["SMUls-"]["lemmas"])

    gain = score_output["comparison"]["over_lemmas"]
    interval_text = f"{100 * gain['low']:+.1f} to {100 * gain['high']:+.1f}".replace("-", "−")
    assert interval_text in manual_text
    assert "jhu_english-JHU_final" in (tmp_path / report_output["file"]).read_text("utf-8")

    with sensetag.Project("s2.sensetag") as project:
        for grain in GRAINS:
            credits = {system.name: system.correct for system in project.score(grain=grain).systems}
            assert credits == approx(get_official_credits(grain), abs=0.01)

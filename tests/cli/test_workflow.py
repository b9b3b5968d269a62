"""The whole workflow on real data, from indexing to export."""

import json
from pathlib import Path

from lxml import etree

AS_ANN = ("--annotator", "Ann")


def test_commands_take_brown_from_index_to_export(data, cli, run_process, tmp_path):
    index_path = tmp_path / "brown"
    assert cli("index", data / "nltk_data/corpora/brown.zip", "--out", index_path)["tokens"] == 1_161_192
    frequencies = {row["lemma"]: row["frequency"] for row in cli("frequencies", index_path)["lemmas"]}
    assert cli("kwic", index_path, "bank.n", "--lines", 3)["hits"] == frequencies["bank.n"]

    project_path = tmp_path / "b.sensetag"
    cli("new", project_path, "--corpus", index_path, "--inventory", "wordnet")
    assert cli("grid", project_path, "--scheme", "kilgarriff-1997")["total_lines"] == 54_800
    sampled_lemmas = cli("sample", project_path, "--seed", 7)["lemmas"]
    assert sum(row["lines"] for row in sampled_lemmas) == cli("grid", project_path)["total_lines"]

    lemma = next(row["lemma"] for row in sampled_lemmas if row["cell"] == "AZ")
    sense_ids = [sense["id"] for sense in cli("senses", project_path, lemma)["senses"]]
    line_ids = [line["id"] for line in cli("lines", project_path, lemma)["lines"]]
    match_count = cli("rule", "add", project_path, lemma, '"the"%c @[]', sense_ids[0], *AS_ANN)["matches"]
    assert match_count > 0
    assert cli("rule", "list", project_path, lemma, *AS_ANN)["rules"][0]["matches"] == match_count
    assert cli("rule", "accept", project_path, lemma, *AS_ANN)["lines"] == match_count
    assert cli("undo", project_path, *AS_ANN)["lines"] == match_count
    assert cli("redo", project_path, *AS_ANN)["lines"] == match_count
    for line_id in line_ids[:7]:
        cli("tag", project_path, line_id, sense_ids[0], *AS_ANN)
    for line_id in line_ids[7:10]:
        cli("tag", project_path, line_id, sense_ids[1], *AS_ANN)
    tagged_lines = [line for line in cli("lines", project_path, lemma, *AS_ANN)["lines"] if line["senses"]]

    plot_path = tmp_path / "plot.png"
    result = run_process("dominance", project_path, "--plot", plot_path, "--json")
    [point] = json.loads(result.stdout)["lemmas"]
    assert (point["lemma"], point["lines"], point["senses"], point["observed"]) == (lemma, 10, 2, 0.7)
    assert point["expected"] == cli("model", "--lines", 10, "--senses", 2)["expected"]
    assert plot_path.read_bytes().startswith(b"\x89PNG")

    output_directory = tmp_path / "gold"
    xml_path, key_path, *_ = cli("export", project_path, "--format", "senseval", "--out", output_directory)["files"]
    assert etree.parse(xml_path).xpath("//instance/@docsrc") == [line["id"] for line in tagged_lines]
    key_rows = Path(key_path).read_text("utf-8").splitlines()
    assert [row.split()[2:] for row in key_rows] == [line["senses"] for line in tagged_lines]
    assert cli("export", project_path, "--format", "jsonl", "--out", output_directory)["lines"] == len(tagged_lines)
    assert cli("status", project_path)["tagged"] == len(tagged_lines)

"""The commands that revise a lemma's senses."""


def read_senses_by_id(cli, project_path):
    return {sense["id"]: sense for sense in cli("senses", project_path, "bank.n")["senses"]}


def test_revise_edits_the_entry_and_can_be_undone(cli, run_text_command, project_path):
    assert (
        run_text_command("revise", "add", project_path, "bank.n", "a tilt", "--name", "tilt")
        == "Done: add a sense (bank.n).\n"
    )
    cli("revise", "reword", project_path, "bank.n", "river", "--example", "a steep bank")
    cli("revise", "reword", project_path, "bank.n", "river", "--gloss", "a shore")
    river = read_senses_by_id(cli, project_path)["river"]
    assert (river["gloss"], river["examples"]) == ("a shore", ["a steep bank"])
    cli("revise", "nest", project_path, "bank.n", "store", "money")
    assert read_senses_by_id(cli, project_path)["store"]["parent"] == "money"
    cli("revise", "nest", project_path, "bank.n", "store")
    cli("revise", "merge", project_path, "bank.n", "store", "money")
    cli("revise", "retire", project_path, "bank.n", "row")
    cli("revise", "split", project_path, "bank.n", "mass", "of cloud", "of snow")
    glosses = [sense["gloss"] for sense in read_senses_by_id(cli, project_path).values()]
    assert glosses[1:] == ["a shore", "of cloud", "of snow", "a tilt"]
    cli("undo", project_path, "--lead")
    assert "mass" in read_senses_by_id(cli, project_path)
    assert "no sense 'nonesuch'" in cli.run_expecting_error("revise", "retire", project_path, "bank.n", "nonesuch")


def test_revise_approves_a_proposed_sense(cli, run_text_command, project_path):
    assert run_text_command("revise", "waiting", project_path) == "None is waiting.\n"
    cli("senses", project_path, "bank.n", "--add", "a cushion", "--annotator", "Ann")
    assert "a cushion" in run_text_command("revise", "waiting", project_path)
    [proposed_sense] = cli("revise", "waiting", project_path)["senses"]
    cli("revise", "approve", project_path, "bank.n", proposed_sense["id"])
    assert (proposed_sense["author"], cli("revise", "waiting", project_path)) == ("Ann", {"senses": []})

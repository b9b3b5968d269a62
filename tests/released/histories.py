"""The histories in histories-0.2.0.zip, on made-up text. `write_histories.py` runs them with that release.

| File | Content |
|---|---|
| `lead` | The lead's file, with every kind of data |
| `backup` | A backup of `lead` from before its rulings, revisions and release |
| `office` | A copy of `lead`, after which both had other changes |
| `ann-1`, `ann-2`, `bo` | Packs with unmerged work. `ann-2` is a later issue than `ann-1` |
| `before-undo` | A copy of `lead` with a revision that `lead` then undid |
| `renumbered` | A project that got a renumbered dictionary after `renumbered-ann` was made |
| `labels` | A project with no dictionary. In `labels-ann` and `labels-bo`, `a` and `b` have opposite glosses |
| `labels-merged` | `labels` after merging an earlier state of `labels-ann` |
| `labels-revised` | `labels-merged` after rewording `a`, and merging `b` into a new sense |
"""

import shutil
from contextlib import contextmanager
from functools import partial
from itertools import permutations
from pathlib import Path

from sensetag import CHECKER, LEAD, Corpus, Grid, LineDraw, Project, Scheme
from tests.released import observations
from tests.released.observations import ANNOTATORS, BANK, CRANE, RELEASE

DICTIONARY = """lemma,id,gloss,examples,synonyms,parent
bank.n,money,"a café's ""lender""\",my bank|a big bank,lender|depository,
bank.n,branch,its building,,,money
bank.n,river,sloping land,the far bank,,
bank.n,store,a reserve,,,
bank.n,row,a tier,,,
crane.n,bird,a wader,,,
crane.n,hoist,a machine,,,
"""
OTHER_NOUNS = ("mole", "seal", "quay", "pike")
MODIFIERS = ("river", "savings", "naïve", "muddy", "blood", "central")
PARSED_SENTENCE = """# newdoc id = parsed
1\tThe\tthe\tDET\tDT\t_\t2\tdet\t_\t_
2\tbank\tbank\tNOUN\tNN\t_\t3\tnsubj\t_\tSense=money
3\tclosed\tclose\tVERB\tVBD\t_\t0\troot\t_\tSpaceAfter=No
4\t.\t.\tPUNCT\t.\t_\t3\tpunct\t_\t_
"""
LENDER_GLOSS = "a lender"
SLOPE_GLOSS = "a slope"


def write_file(name, text):
    Path(name).write_bytes(text.encode())
    return name


def build_vertical_corpus():
    """Return 24 documents, in which no two sentences are equal."""
    rows = []
    for index in range(24):
        rows.append(f'<doc id="d{index}" genre="{("news", "café")[index % 2]}">')
        modifier = MODIFIERS[index % len(MODIFIERS)]
        for noun in ("bank", "crane", *OTHER_NOUNS[: 4 if index < 6 else 0]):
            tokens = ["The\tDT\tthe", f"{modifier}\tJJ\t{modifier}", f"{noun}\tNN\t{noun}", f"{index}\tCD\t{index}"]
            rows += ["<s>", *tokens, ".\t.\t.", "</s>"]
        rows.append("</doc>")
    return "\n".join(rows) + "\n"


def list_line_ids(project, lemma, annotator):
    return [line.id for line in project.sheet(lemma, annotator).lines]


def create_sampled_project():
    Corpus.index(write_file("corpus.vrt", build_vertical_corpus()), "corpus.index", columns="word,pos,lemma")
    entries = "".join(f"{noun}.n,first,one {noun},,,\n{noun}.n,second,another {noun},,,\n" for noun in OTHER_NOUNS)
    project = Project.new("lead.sensetag", "corpus.index", write_file("senses.csv", DICTIONARY + entries))
    grid = Grid("n", (2,), (), ((2, 2),), ((16, 4),))
    sample = project.sample(7, Scheme((grid,), LineDraw(spread="genre", reserves=0.25)))
    rare_lemmas = [row.lemma for row in sample.lemmas if row.lemma not in (BANK, CRANE)]
    project.tag(list_line_ids(project, rare_lemmas[0], "Bo")[:2], "first", "Bo")
    project.replace(rare_lemmas[0], "ambiguous")
    project.pin(rare_lemmas[1], "requested")
    project.import_files(write_file("parsed.conllu", PARSED_SENTENCE), "Bo")
    project.set_guidelines("Tag the noun ✓")
    project.set_guidelines("Blood banks are stores.", BANK)
    project.set_proposals(hidden_share=0.5)
    project.assign(ANNOTATORS, "twice")
    return project, rare_lemmas[1]


def tag_by_document(project, lemma, annotator, senses, period, skipped_count=0):
    """Give each line the sense for its document, or the last of `senses` for one line in `period`."""
    lines = project.sheet(lemma, annotator).lines
    line_ids_by_sense = {}
    for index, line in enumerate(lines[: len(lines) - skipped_count]):
        sense = senses[-1] if index % period == 0 else senses[line.document.id[-1] in "02468"]
        line_ids_by_sense.setdefault(sense, []).append(line.id)
    for sense, line_ids in line_ids_by_sense.items():
        project.tag(line_ids, sense, annotator)


def annotate_first_pack(pack):
    """Tag on two laptops, with a conflicting tag and a conflicting edit of a rule."""
    line_ids = list_line_ids(pack, BANK, "Ann")
    pack.sheet(BANK, "Ann").add_rule('"blood" @[]', "store")
    with Project(shutil.copy(pack.path, "laptop.pack")) as laptop:
        laptop.tag(line_ids[4], "P", "Ann")
        laptop.sheet(BANK, "Ann").edit_rule(1, sense="river")
    tag_by_document(pack, BANK, "Ann", ("money", "river", "store"), 5, skipped_count=4)
    tag_by_document(pack, CRANE, "Ann", ("bird", "hoist", "hoist"), 7, skipped_count=3)
    pack.tag(line_ids[6], "X", "Ann")
    pack.tag(line_ids[7], ["store", "money"], "Ann")
    pack.mark(line_ids[0], "Ann", note="naïve ✓", unsure=True)
    pack.mark(line_ids[1], "Ann", example=True)
    sheet = pack.sheet(BANK, "Ann")
    sheet.add_sense("a tilt")
    pack.tag(line_ids[8], sheet.senses[-1].id, "Ann")


def annotate_at_desk(project):
    """Leave Bo with rule snapshots on both stacks, and with tags that were made beside hidden suggestions."""
    tag_by_document(project, CRANE, "Bo", ("bird", "hoist", "bird"), 6)
    tag_by_document(project, BANK, "Bo", ("money", "river", "branch"), 4, skipped_count=6)
    sheet = project.sheet(BANK, "Bo", suggest=True)
    sheet.suggest()
    for line in sheet.lines[-6:-3]:
        sheet.tag([line], ["money"])
    sheet.add_rule('"river|naïve|muddy" @[]', "river")
    sheet.add_rule('[pos="JJ"] @[]', "branch")
    sheet.accept_rule(1)
    sheet.edit_rule(2, enabled=False)
    sheet.remove_rule(1)
    project.undo("Bo")
    tag_by_document(project, BANK, "Cyril", ("money", "river", "money"), 3)
    tag_by_document(project, CRANE, "Cyril", ("bird", "hoist", "hoist"), 9, skipped_count=2)


def adjudicate_and_release(project):
    project.refer_disputes()
    project.draw_spot_check(6, 3)
    for line_id in list_line_ids(project, CRANE, CHECKER)[:3]:
        project.tag(line_id, "bird", CHECKER)
    disputes = project.disputes(BANK)
    lines = disputes.lines[:4]
    disputes.tag(lines[:2], ["money"])
    disputes.tag(lines[2:], ["river"])
    project.tag(lines[0].id, "U", disputes.opinions(lines[0])[-1].annotator)
    entry = project.revise(BANK)
    entry.merge("store", "money")
    entry.split("row", ["of oars", "of switches"])
    entry.reword("river", "land beside water")
    entry.retire("branch")
    project.save_copy("before-undo.sensetag")
    project.undo(LEAD)
    project.set_policy("majority")
    project.freeze(RELEASE)
    answers = [f"{BANK} {row.line.id} money/0.75 river/0.25\n" for row in project.lines(BANK)]
    answers += [f"{CRANE} {row.line.id} bird\n" for row in project.lines(CRANE)]
    project.add_systems(write_file("system.txt", "".join(answers)))
    project.export("csv", "gold", release=RELEASE, split=(50, 0, 50), seed=4)


def write_team_files():
    project, pinned_lemma = create_sampled_project()
    with project:
        project.pack("Ann", "ann-1.sensetag")
        with Project("ann-1.sensetag") as pack:
            annotate_first_pack(pack)
            project.merge(["ann-1.sensetag", "laptop.pack"])
            pack.tag(list_line_ids(pack, CRANE, "Ann")[-1], "bird", "Ann")
            pack.tag(list_line_ids(pack, BANK, "Ann")[-1], "store", "Ann")
            pack.sheet(CRANE, "Ann").add_sense("a stretch of the neck")
            pack.undo("Ann")
        annotate_at_desk(project)
        shutil.copy(project.back_up().path, "backup.sensetag")
        adjudicate_and_release(project)
        project.pack("Ann", "ann-2.sensetag")
        project.pack("Bo", "bo.sensetag")
        project.exclude(pinned_lemma, "monosemous")
        project.save_copy("office.sensetag")
        project.set_guidelines("Toys count.", CRANE)
        project.tag(list_line_ids(project, CRANE, "Cyril")[-1], "hoist", "Cyril")
        observations.export_test_line_ids(project, Path("current"))
    with Project("office.sensetag") as office:
        office.revise(CRANE).add("a constellation")
        office.tag(list_line_ids(office, CRANE, "Cyril")[-2], "bird", "Cyril")
        office.freeze("2.0")
    with Project("ann-2.sensetag") as pack:
        pack.tag(list_line_ids(pack, CRANE, "Ann")[-2], "hoist", "Ann")
    with Project("bo.sensetag") as pack:
        pack.tag(list_line_ids(pack, BANK, "Bo")[-1], "river", "Bo")
        pack.sheet(BANK, "Bo").edit_rule(2, sense="money")


def annotate_with_labels(pack, annotator, glosses):
    sheet = pack.sheet(BANK, annotator)
    for name, gloss in zip("ab", glosses, strict=True):
        sheet.add_sense(gloss, name)
    sheet.tag(sheet.lines[:2], ["a"])
    sheet.tag(sheet.lines[2:4], ["b"])
    sheet.add_rule('"absent" @[]', "a")
    sheet.edit_rule(1, sense="b")


def write_label_files():
    rows = ["lemma,id,left,keyword,right", *(f"{BANK},i{index},The,bank,number {index}" for index in range(8))]
    with Project.new("labels.sensetag") as project:
        project.import_files(write_file("lines.csv", "\n".join(rows)))
        project.pack("Ann", "labels-ann.sensetag")
        project.pack("Bo", "labels-bo.sensetag")
        project.save_copy("labels-merged.sensetag")
    with Project("labels-bo.sensetag") as pack:
        annotate_with_labels(pack, "Bo", (SLOPE_GLOSS, LENDER_GLOSS))
    with Project("labels-ann.sensetag") as pack, Project("labels-merged.sensetag") as project:
        annotate_with_labels(pack, "Ann", (LENDER_GLOSS, SLOPE_GLOSS))
        project.merge(pack.path)
        project.save_copy("labels-revised.sensetag")
        sheet = pack.sheet(BANK, "Ann", suggest=True)
        sheet.add_rule('@[] "number" "4|5"', "a")
        sheet.accept_rule(2)
        sheet.tag(sheet.lines[6:7], ["b"])
    with Project("labels-revised.sensetag") as project:
        entry = project.revise(BANK)
        entry.reword("a", "a firm that lends")
        entry.add("any incline", "c")
        entry.merge("b", "c")


def write_renumbered_files():
    """The lead rewords 1. The new dictionary swaps 2 and 3, edits 4 lightly, and gives 5 another meaning."""
    old_glosses = (LENDER_GLOSS, SLOPE_GLOSS, "a reserve", "a row of similar switches", "a bench for rowers")
    new_glosses = (LENDER_GLOSS, "A reserve.", SLOPE_GLOSS, "a row of switches", "the tilt of an aircraft")
    for name, glosses in (("old.csv", old_glosses), ("new.csv", new_glosses)):
        rows = [f"{BANK},{number},{gloss}\n" for number, gloss in enumerate(glosses, 1)]
        write_file(name, "lemma,id,gloss\n" + "".join(rows))
    with Project.new("renumbered.sensetag", inventory="old.csv") as project:
        project.import_files("lines.csv")
        project.pack("Ann", "renumbered-ann.sensetag")
        project.revise(BANK).reword("1", "where money is kept")
        project.attach(inventory="new.csv")
    with Project("renumbered-ann.sensetag") as pack:
        sheet = pack.sheet(BANK, "Ann")
        for line, sense in zip(sheet.lines, sheet.senses, strict=False):
            sheet.tag([line], [sense.id])
        sheet.add_rule('"absent" @[]', "2")


@contextmanager
def open_copy(name):
    with Project(shutil.copy(f"{name}.sensetag", f"{name}.copy")) as project:
        yield project


def read_expected_values():
    expected = {
        "lead commands": observations.run_commands(observations.LEAD_COMMANDS, "lead.sensetag"),
        "pack commands": observations.run_commands(observations.PACK_COMMANDS, "ann-1.sensetag"),
    }
    for name in ("lead", "backup"):
        with open_copy(name) as project:
            expected[f"{name} state"] = observations.read_lead_state(project)
    with open_copy("lead") as project:
        expected["release"] = observations.export_release(project, Path("release"))
        expected["test lines"] = observations.export_test_line_ids(project, Path("current"))
    for annotator in (LEAD, "Bo"):
        with open_copy("lead") as project:
            expected[f"{annotator} stack"] = observations.replay_stack(project, annotator, observations.read_lead_state)
    read_pack_state = partial(observations.read_pack_state, annotator="Ann")
    with open_copy("ann-1") as pack:
        expected["ann-1 stack"] = observations.replay_stack(pack, "Ann", read_pack_state)
    with open_copy("labels-ann") as pack:
        read_sheet = partial(observations.read_label_sheet, annotator="Ann")
        expected["labels-ann stack"] = observations.replay_stack(pack, "Ann", read_sheet)
    for target, source in permutations(("ann-1", "ann-2")):
        with open_copy(target) as pack:
            pack.merge(f"{source}.sensetag")
            expected[f"updated {target}"] = read_pack_state(pack)
    with open_copy("lead") as project:
        project.merge(["ann-1.sensetag", "ann-2.sensetag", "bo.sensetag"])
        expected["merged packs"] = observations.read_lead_state(project)
    with open_copy("lead") as project:
        project.merge("office.sensetag")
        expected["merged office"] = observations.read_lead_state(project)
    return expected

"""Scenarios that use every member in docs/api.md."""

from pathlib import Path
from unittest import mock

import sensetag
from sensetag.errors import Cancelled
from tests.compatibility import inputs


def cancel_operation(stage, proportion):
    raise Cancelled


def run_corpus_calls(recorder):
    inputs.write_source_files()
    inputs.create_tutorial()
    package = recorder.wrap(sensetag, "sensetag")
    corpus_class = recorder.wrap(sensetag.Corpus, "Corpus")
    corpus_class.preview("small.vrt", 2, columns="word,pos,lemma")
    corpus_class.index(["small.vrt"], "small.index", tags={"NN": "n", "JJ": "a"})
    corpus_class.index("absent.vrt", "absent.index")
    # The installed pipelines depend on the environment, so only the signature and the result type are recorded.
    corpus_class.record_attributes("spacy_pipelines")
    recorder.record_value("Corpus.spacy_pipelines is a list", isinstance(sensetag.Corpus.spacy_pipelines(), list))
    with sensetag.Project.new("p.sensetag") as project:
        corpus_class.index_for(project, "small.vrt")
    try:
        sensetag.Corpus.index("small.vrt", "cancelled.index", progress=cancel_operation)
    except Cancelled:
        recorder.record_value("index exists after Cancelled", Path("cancelled.index").exists())
    corpus = recorder.wrap(package.Corpus("t.index"), "Corpus")
    corpus.fields()
    corpus.frequencies(10, word_class="n")
    corpus.frequency_list(everything=True, containing="an", where={"genre": "news"})
    corpus.kwic('[class="a"] [lemma="bank"]', 3, 1, sort="L1")
    corpus.collocates("bank.n", (2, 3), 10, least=2)
    search = recorder.wrap(corpus.search("bank.n"), "search")
    search.record_attributes("hits")
    search.lines(2, sort="L1", skip=2)
    search.collocates(window=(0, 3), word_class="v")
    recorder.wrap(search.near("river.n"), "search").lines(2, seed=1)
    package.wordnets("tiny.xml")


def run_public_data_calls(recorder):
    inputs.write_data_mirror()
    package = recorder.wrap(sensetag, "sensetag")
    package.missing_data()
    package.download_data(["wordnet"])
    package.missing_data()
    package.use_data_folder("mirror")
    package.missing_data(for_plain_text=True)
    with recorder.wrap(sensetag.Project, "Project").semcor_study("s.sensetag") as project:
        recorder.wrap(project, "Project").info()


def run_sampling_calls(recorder):
    inputs.write_source_files()
    package = recorder.wrap(sensetag, "sensetag")
    project_class = recorder.wrap(sensetag.Project, "Project")
    project = recorder.wrap(project_class.new("p.sensetag", inventory="dictionary.csv"), "Project")
    project.attach(sensetag.Corpus.index("small.vrt", "small.index"), axis="axis.csv")
    project.multiwords()
    project.import_files("lines.csv")
    project.pin("quay.n", "early")
    project.close()
    project = recorder.wrap(project_class.tutorial("t.sensetag"), "Project")
    project.info()
    project.lemmas()
    project.corpus()
    project.senses("bark.n")
    project.senses("absent.n")
    project.grid()
    project.board()
    grid = package.Grid("n", (3, 20), (2,), ((1, 1, 0), (1, 1, 0)), ((5, 5, 5), (8, 8, 8)))
    scheme = package.Scheme((grid,), package.LineDraw(spread="genre", reserves=0.2))
    project.revise_scheme(scheme, skip_duplicates=True)
    project.save_scheme("scheme.toml")
    recorder.record_files("scheme.toml")
    sample = project.sample(3)
    project.replace(next(row.lemma for row in sample.lemmas if row.inclusion), "ambiguous")
    project.pin("draw.v", "requested")
    project.exclude("kettle.n", "monosemous")
    project.release("kettle.n", "reconsidered")
    project.rounds()
    project.choices()
    project.close(back_up=False)


def run_sheet_calls(recorder):
    inputs.create_tutorial()
    inputs.tag_lines_by_context()
    with sensetag.Project("t.sensetag") as project:
        sheet = recorder.wrap(recorder.wrap(project, "Project").sheet("bank.n", "Ann"), "Sheet")
        lines = sheet.lines
        sheet.offers()
        sheet.sketch()
        sheet.add_sense("a tilt", "tilt")
        sheet.tag(lines[1:3], ["money"])
        sheet.toggle(lines[1:2], "store")
        sheet.mark(lines[1:2], note="doubtful", unsure=True, example=True)
        sheet.apply(project.tag(lines[2].id, "U", "Ann"))
        sheet.opinions(lines[1])
        sheet.matches('"river" @[]')
        sheet.describe('"river" @[]')
        sheet.add_rule('"river" @[]', "river")
        sheet.add_rule('"a" @[]', "store")
        sheet.add_rule("[lemma=", "store")
        sheet.edit_rule(2, pattern='"the" @[]', sense="money", number=1)
        sheet.record_attributes("senses", "rules")
        sheet.rule_reports()
        sheet.accept_rule()
        sheet.remove_rule(1, take_back=True)
        sheet.suggest()
        page = sheet.page(3)
        sheet.proposal(page[-1])
        sheet.evidence(page[-1])
        sheet.accept(page)
        sheet.rows("sense", recorder.wrap(sensetag, "sensetag").LineFilter(origin="suggestion"))


def run_tagging_calls(recorder):
    line_ids = inputs.create_tutorial()
    opened_project = recorder.wrap(sensetag, "sensetag").Project("t.sensetag")
    project = recorder.wrap(opened_project, "Project")
    project.set_guidelines("Prefer one sense.", "bank.n")
    project.guidelines("bank.n")
    project.set_proposals(hidden_share=0.3)
    project.tag(line_ids[:3], "money", "Ann")
    project.tag(line_ids[3:6], ["river"], "Ann")
    project.mark(line_ids[0], "Ann", note="doubtful")
    project.undo("Ann")
    project.redo("Ann")
    project.redo("Ann")
    project.noted_lines()
    project.page(opened_project.sheet("bank.n", "Ann", suggest=True), 5)
    project.accept_page("bank.n", "Ann")
    project.lines("bark.n", order="R1")
    project.status("Ann", ["bank.n"])
    project.pace()
    project.anchoring()
    project.close()
    inputs.create_partial_sample()
    with sensetag.Project("p.sensetag") as opened_project:
        opened_project.sheet("quay.n", "Ann").add_rule('[class="a"] @[]', "wharf")
        project = recorder.wrap(opened_project, "Project")
        project.export_rules("rules.json", "Ann")
        project.import_rules("rules.json", "Bo")
        project.export_silver("silver", "Ann")


def run_team_calls(recorder):
    package = recorder.wrap(sensetag, "sensetag")
    opened_project = sensetag.Project.tutorial("t.sensetag")
    project = recorder.wrap(opened_project, "Project")
    project.assign(["Ann", "Bo"])
    project.unassign()
    project.assign(["Ann", "Bo", "Cyril"], "pilot", pilot_lines=20)
    project.set_shared_desk(False)
    project.pack_name("Bo")
    project.pack("Bo", "bo.sensetag")
    with sensetag.Project("bo.sensetag") as pack:
        inputs.tag_with_disagreements(pack, ["Bo"])
        recorder.wrap(pack, "Project").send_back("returned.sensetag")
    inputs.tag_with_disagreements(opened_project, ["Ann", "Cyril"])
    project.home_of("returned.sensetag", ["bo.sensetag", "t.sensetag"])
    project.merge("returned.sensetag")
    project.team()
    project.refer_disputes()
    study = recorder.wrap(project.agreement(), "agreement")
    study.record_attributes("report", "reliability")
    study.confusion("bank.n")
    study.describe(study.merges[0])
    disputes = recorder.wrap(project.disputes("bank.n"), "disputes")
    line = disputes.lines[0]
    disputes.pair(line)
    disputes.opinions(line)
    disputes.proposal(line)
    disputes.tag([line], ["money"])
    project.status(package.LEAD)
    project.undo(sensetag.LEAD)
    project.draw_spot_check(3, 2)
    lemma = project.status(package.CHECKER)[0].lemma
    project.tag(opened_project.sheet(lemma, sensetag.CHECKER).lines[0].id, "U", sensetag.CHECKER)
    project.spot_check()
    opened_project.sheet("bank.n", "Ann").add_sense("a tilt", "tilt")
    project.proposed_senses()
    entry = recorder.wrap(project.revise("bank.n"), "revise")
    entry.approve("6")
    entry.add("a shoal", "shoal")
    entry.reword("7", "a sandbank", ["one"])
    entry.nest("7", "river")
    entry.merge("store", "money")
    entry.split("mass", ["of earth", "of cloud"])
    entry.retire("row")
    entry.senses()
    project.close()


def run_dominance_calls(recorder):
    package = recorder.wrap(sensetag, "sensetag")
    package.model(20, 3)
    package.model_distribution(10, 2, "zipf", ties=False)
    package.model_curves(8, 3, "brown", smoothed=False)
    package.spectrum_chart("brown")
    package.write_csv(package.paper_table(1).rows, "table.csv")
    package.write_csv([{"text": "=1+1", "count": -1}], "escaped.csv")
    with sensetag.Project.tutorial("t.sensetag") as opened_project:
        project = recorder.wrap(opened_project, "Project")
        project.dominance("zipf", lemmas=["light.n"])
        project.profile("light.n")
        recorder.wrap(project.domains(), "domains").record_attributes("field", "study")
        analysis = recorder.wrap(project.analyse("brown"), "analyse")
        chart = analysis.chart("residuals", package.Layers(semcor=False))
    package.save_chart(chart, "chart.csv")
    recorder.record_files("table.csv", "escaped.csv", "chart.csv")


def run_gold_calls(recorder):
    with sensetag.Project.tutorial("t.sensetag") as opened_project:
        inputs.write_project_answers(opened_project)
        project = recorder.wrap(opened_project, "Project")
        project.set_policy("majority")
        project.policy()
        project.gold_counts()
        project.counted_lines("untagged", ["bank.n"])
        project.freeze("v1")
        project.releases()
        project.export("csv", "gold", release="v1", split=True, seed=2, raw=True, coarse=True, standoff=True)
        project.export("absent", "gold")
        project.add_systems(["strong.ans", "weak.ans"])
        project.systems()
        scores = recorder.wrap(project.score(release="v1", part="all"), "score")
        scores.record_attributes("systems", "bounds", "estimates", "grain", "part", "notes")
        scores.cells("weak")
        scores.lemmas("weak")
        scores.compare("strong", "weak")
        scores.wrong("weak")
        scores.chart("weak")
        project.remove_system("weak")
    inputs.write_source_files()
    inputs.write_scoring_files()
    scores = recorder.wrap(sensetag, "sensetag").score("a.ans", "test.key", grain="mixed", sense_map="senses.map")
    recorder.wrap(scores, "score").record_attributes("systems")
    with sensetag.Project.new("p.sensetag") as opened_project:
        opened_project.import_files("lines.csv")
        recorder.wrap(opened_project, "Project").report("report.html")


def run_backup_calls(recorder):
    line_ids = inputs.create_tutorial()
    package = recorder.wrap(sensetag, "sensetag")
    with sensetag.Project("t.sensetag") as opened_project:
        project = recorder.wrap(opened_project, "Project")
        opened_project.tag(line_ids[0], "money", "Ann")
        project.check()
        project.obstacle()
        # File permissions cannot make a project read-only for the root user.
        with mock.patch("os.access", return_value=False):
            project.obstacle()
        project.back_up()
        project.back_up()
        project.backups()
        project.save_copy("copy.sensetag")
        project.restore(1)
    package.check("t.sensetag")
    package.backups("t.sensetag")
    package.restore("t.sensetag", package.latest_good_backup("t.sensetag"), out="restored.sensetag")


API_SCENARIOS = {
    "api_corpus": run_corpus_calls,
    "api_public_data": run_public_data_calls,
    "api_sampling": run_sampling_calls,
    "api_sheet": run_sheet_calls,
    "api_tagging": run_tagging_calls,
    "api_team": run_team_calls,
    "api_dominance": run_dominance_calls,
    "api_gold": run_gold_calls,
    "api_backups": run_backup_calls,
}

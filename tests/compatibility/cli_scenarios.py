"""Scenarios that run every command in docs/cli.md."""

from pathlib import Path

import click

import sensetag
from sensetag.cli import main
from tests.compatibility import inputs

EXPORT_FORMATS = ("senseval", "unified", "jsonl", "parquet", "csv", "xlsx", "conllu", "wic", "cas")


def describe_parameter(parameter):
    """Describe what a caller can observe of `parameter`: not its Python name, metavar or help text."""
    info = parameter.to_info_dict()
    parts = [*parameter.opts, *parameter.secondary_opts] if isinstance(parameter, click.Option) else ["argument"]
    parts += [key for key in ("required", "multiple", "is_flag") if info.get(key)]
    parts += [f"{key}={info[key]!r}" for key in ("nargs", "default") if isinstance(info[key], str | int | float)]
    parts.append(info["type"]["name"])
    parts += [f"{key}={info['type'][key]}" for key in ("min", "max") if info["type"].get(key) is not None]
    parts += map(str, info["type"].get("choices", ()))
    return " ".join(parts)


def record_command_parameters(recorder, command, command_path):
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
    recorder.signatures[command_path] = [*map(describe_parameter, arguments), *sorted(map(describe_parameter, options))]
    if isinstance(command, click.Group):
        for name, subcommand in command.commands.items():
            record_command_parameters(recorder, subcommand, f"{command_path} {name}")


def run_usage_commands(recorder):
    record_command_parameters(recorder, main, "sensetag")
    for command_line in ("--help", "-h", "--version", "demo --help", "open --help", "open", "absent", "status"):
        recorder.run_text_command(command_line)
    recorder.run_query("status absent.sensetag")


def run_corpus_commands(recorder):
    inputs.write_source_files()
    inputs.create_tutorial()
    recorder.run_query("index small.vrt --preview --columns word,pos,lemma --document doc --sentence s")
    recorder.run_query("index plain.txt --preview --tagger none --encoding utf-8")
    recorder.run_query("index small.vrt --out small.index")
    recorder.run_command("index texts.csv --out texts.index --text-column body --tagger none --language de")
    recorder.run_command("index small.vrt")
    recorder.run_command("new p.sensetag --corpus small.index --inventory dictionary.csv")
    recorder.run_query("frequencies small.index --multiwords p.sensetag")
    recorder.run_query("frequencies t.index --top 30")
    recorder.run_command("frequencies t.index --all --containing an --where genre=news")
    recorder.run_command("frequencies t.index --class v")
    recorder.run_query("kwic t.index bank.n")
    recorder.run_command("""kwic t.index '[class="a"] [lemma="bank"]' --lines 3 --seed 2 --sort L1 --context 4""")
    recorder.run_command("kwic t.index bank.n --skip 1 --near river.n --window 5,2")
    recorder.run_command("kwic t.index bank.n --where genre=news")
    recorder.run_command("kwic t.index '[lemma='")
    recorder.run_query("collocates t.index bank.n")
    recorder.run_command("collocates t.index bank.n --window 3 --top 5 --class n --least 2 --where genre=news")
    recorder.run_query("wordnets tiny.xml")
    recorder.run_query("wordnets")


def run_public_data_commands(recorder):
    inputs.write_data_mirror()
    recorder.run_query("data")
    recorder.run_command("semcor s.sensetag")
    recorder.run_command("data --download")
    recorder.run_command("data --folder mirror")
    recorder.run_command("semcor s.sensetag")
    recorder.run_query("senses s.sensetag quay.n")
    recorder.run_query("table 3 --part all")


def run_sampling_commands(recorder):
    inputs.write_source_files()
    inputs.create_tutorial()
    recorder.run_command("new f.sensetag --frequencies frequencies.csv --inventory dictionary.csv")
    recorder.run_command("new f.sensetag")
    recorder.run_query("attach f.sensetag --polysemy dictionary.csv --axis axis.csv --axis-column register")
    recorder.run_command("grid f.sensetag")
    recorder.run_command("pin f.sensetag quay.n --reason early")
    recorder.run_command("import f.sensetag lines.csv --format table --encoding utf-8")
    recorder.run_query("import f.sensetag lines.csv")
    recorder.run_query("grid t.sensetag --progress")
    recorder.run_command("grid t.sensetag --scheme kilgarriff-1997")
    cells = recorder.run_query("grid t.sensetag")["cells"]
    recorder.run_query(f"grid t.sensetag --cell {max(cells, key=lambda cell: cell['lemmas'])['name']}")
    recorder.run_command("scheme t.sensetag --hours 2 --lines-per-hour 900 --lemmas 10 --bands 1x1 --keep-duplicates")
    recorder.run_command("scheme t.sensetag --where genre=news")
    recorder.run_command("scheme t.sensetag --hours 2 --lines 5")
    recorder.run_query(
        "scheme t.sensetag --classes n --bands 1x1 --by count --lemmas 10 --lines 400 --whole-corpus --spread genre "
        "--skip-duplicates --reserves 0.2 --save scheme.toml"
    )
    recorder.record_files("scheme.toml")
    recorder.run_command("new p.sensetag")
    recorder.run_command("attach p.sensetag --corpus t.index --inventory dictionary.csv")
    lemmas = recorder.run_command("sample t.sensetag --seed 3 --scheme scheme.toml")["lemmas"]
    drawn_lemma = next(row["lemma"] for row in lemmas if row["random"])
    recorder.run_command(f"replace t.sensetag {drawn_lemma} --reason ambiguous")
    recorder.run_command("pin t.sensetag draw.v --reason requested")
    recorder.run_command("exclude t.sensetag kettle.n --reason monosemous")
    recorder.run_command("release t.sensetag kettle.n --reason reconsidered")
    recorder.run_text_command("pin t.sensetag sharp.a --reason requested")
    recorder.run_query("sample t.sensetag --top-up")
    recorder.run_query("rounds t.sensetag")
    recorder.run_query("rounds t.sensetag --round 2")
    recorder.run_command("rounds t.sensetag --round 99")


def run_tagging_commands(recorder):
    line_ids = inputs.create_tutorial()
    recorder.run_query("guidelines t.sensetag")
    recorder.run_command("guidelines t.sensetag bank.n --set 'Prefer one sense.'")
    recorder.run_query("senses t.sensetag bank.n")
    recorder.run_command("senses t.sensetag bank.n --add 'a tilt' --name tilt --annotator Ann")
    recorder.run_command("senses t.sensetag bank.n --add 'a tilt'")
    recorder.run_command("undo t.sensetag --annotator Bo")
    for index, line_id in enumerate(line_ids[:6]):
        recorder.run_command(f"tag t.sensetag {line_id} {('money', '2', 'money store')[index % 3]} --annotator Ann")
    recorder.run_command(f"tag t.sensetag {line_ids[5]} --clear --annotator Ann")
    recorder.run_command(f"tag t.sensetag {line_ids[5]} unlisted --annotator Ann")
    recorder.run_command(f"tag t.sensetag {line_ids[5]} --annotator Ann")
    recorder.run_text_command(f"tag t.sensetag {line_ids[6]} U --annotator Ann")
    recorder.run_command(f"mark t.sensetag {line_ids[0]} --note doubtful --unsure --example --annotator Ann")
    recorder.run_command("undo t.sensetag --annotator Ann")
    recorder.run_command("redo t.sensetag --annotator Ann")
    recorder.run_command("redo t.sensetag")
    recorder.run_query("lines t.sensetag bank.n --annotator Ann --sort R1:pos")
    recorder.run_command("lines t.sensetag bank.n --annotator Ann --unsure --noted --origin typed --sense money")
    recorder.run_command("lines t.sensetag bank.n --annotator Ann --untagged --text river")
    recorder.run_query("""lines t.sensetag light.n --sort sense --where genre=news --pattern '"the" @[]'""")
    recorder.run_query("page t.sensetag bank.n --annotator Ann --size 5")
    recorder.run_command("page t.sensetag bank.n --annotator Ann --accept")
    recorder.run_query("status t.sensetag")
    recorder.run_command("status t.sensetag --annotator Ann")
    recorder.run_query("proposals t.sensetag --on --hide 0.5 --encoder none")
    recorder.run_command("proposals t.sensetag --off")


def run_rule_commands(recorder):
    inputs.create_tutorial()
    inputs.tag_lines_by_context()
    recorder.run_command("""rule add t.sensetag bank.n '"river" @[]' river --annotator Ann""")
    recorder.run_text_command("""rule add t.sensetag bank.n '"the" @[]' 1 --annotator Ann""")
    recorder.run_query("rule list t.sensetag bank.n --annotator Ann")
    recorder.run_query("rule discover t.sensetag bank.n --annotator Ann")
    recorder.run_command("rule discover t.sensetag light.n")
    recorder.run_command("""rule edit t.sensetag bank.n 2 --pattern '"a" @[]' --sense store --off --annotator Ann""")
    recorder.run_command("rule edit t.sensetag bank.n 2 --on --move-to 1 --annotator Ann")
    recorder.run_command("rule accept t.sensetag bank.n 1 --annotator Ann")
    recorder.run_command("rule accept t.sensetag bank.n --annotator Ann")
    recorder.run_query("rule export t.sensetag --out rules.json --annotator Ann --overwrite")
    recorder.run_command("rule export t.sensetag --out rules.json --annotator Ann")
    recorder.run_command("rule import t.sensetag rules.json --annotator Bo")
    recorder.run_query("rule import t.sensetag rules.json --annotator Bo")
    recorder.run_command("rule remove t.sensetag bank.n 1 --take-back --annotator Ann")
    inputs.create_partial_sample()
    recorder.run_command("""rule add p.sensetag quay.n '[class="a"] @[]' wharf --annotator Ann""")
    recorder.run_query("rule silver p.sensetag --out silver --annotator Ann --overwrite")
    recorder.record_files("rules.json", "silver")


def run_team_commands(recorder):
    inputs.create_tutorial()
    recorder.run_query("assign t.sensetag")
    recorder.run_command("assign t.sensetag Ann Bo --overlap share --share 0.5")
    recorder.run_command("assign t.sensetag --clear")
    recorder.run_command("assign t.sensetag --overlap once")
    recorder.run_query("assign t.sensetag Ann Bo Cyril --overlap pilot --pilot-lines 20")
    recorder.run_query("turns t.sensetag")
    recorder.run_command("turns t.sensetag --stop")
    recorder.run_query("pack t.sensetag --annotator Bo --out bo.sensetag --overwrite")
    for path, annotators in (("bo.sensetag", ["Bo"]), ("t.sensetag", ["Ann", "Cyril"])):
        with sensetag.Project(path) as project:
            inputs.tag_with_disagreements(project, annotators)
    recorder.run_query("send bo.sensetag --out returned.sensetag --overwrite")
    recorder.run_query("merge t.sensetag returned.sensetag --preview")
    recorder.run_command("merge t.sensetag returned.sensetag")
    recorder.run_query("agreement t.sensetag --by pair --confusion bank.n --merges --reliability")
    recorder.run_query("agreement t.sensetag --coarse --by origin")
    recorder.run_query("disputes t.sensetag")
    line_id = recorder.run_query("disputes t.sensetag bank.n")["lines"][0]["id"]
    recorder.run_command("refer t.sensetag")
    recorder.run_text_command("refer t.sensetag")
    recorder.run_command(f"adjudicate t.sensetag {line_id} --sense money --sense river")
    recorder.run_command("disputes t.sensetag bank.n")
    recorder.run_command(f"adjudicate t.sensetag {line_id}")
    recorder.run_command("undo t.sensetag --lead")
    recorder.run_command("redo t.sensetag --lead")
    lemma = recorder.run_command("spotcheck t.sensetag --draw 3 --seed 2")["lemmas"][0]
    line_id = recorder.run_command(f"lines t.sensetag {lemma} --annotator '(spot check)'")["lines"][0]["id"]
    recorder.run_command(f"tag t.sensetag {line_id} U --annotator '(spot check)'")
    recorder.run_query("spotcheck t.sensetag")
    recorder.run_command("senses t.sensetag bank.n --add 'a tilt' --name tilt --annotator Ann")
    recorder.run_query("revise waiting t.sensetag")
    recorder.run_command("revise approve t.sensetag bank.n 6")
    recorder.run_command("revise add t.sensetag bank.n 'a shoal' --name shoal")
    recorder.run_command("revise reword t.sensetag bank.n 7 --gloss 'a sandbank' --example one --example two")
    recorder.run_command("revise reword t.sensetag bank.n money --gloss 'a lender'")
    recorder.run_command("revise nest t.sensetag bank.n 7 river")
    recorder.run_command("revise nest t.sensetag bank.n 7")
    recorder.run_command("revise merge t.sensetag bank.n store money")
    recorder.run_command("revise split t.sensetag bank.n mass 'of earth' 'of cloud'")
    recorder.run_command("revise retire t.sensetag bank.n row")
    recorder.run_command("senses t.sensetag bank.n")
    recorder.run_command("gold t.sensetag --list disputed")


def run_dominance_commands(recorder):
    inputs.create_tutorial()
    recorder.run_query("model --spectrum zipf --lines 20 --senses 3 --distribution")
    recorder.run_command("model --spectrum brown --lines 50 --senses 2 --no-ties --raw")
    recorder.run_command("model --spectrum t.index --lines 10 --senses 2")
    recorder.run_query("spectrum brown --plot spectrum.csv")
    recorder.run_command("spectrum zipf")
    recorder.run_query("table 1 --csv table.csv")
    recorder.run_command("table 2")
    recorder.run_query("dominance t.sensetag --plot lines.csv")
    recorder.run_command("dominance t.sensetag --spectrum corpus --no-ties --raw --view residuals --plot residuals.csv")
    recorder.run_command("dominance t.sensetag --view senses --layers lemmas,semcor --senses 2 --plot senses.csv")
    recorder.run_command("dominance t.sensetag --annotator Nobody")
    recorder.run_command("dominance t.sensetag --layers absent")
    recorder.run_query("profile t.sensetag light.n --plot profile.csv --curve curve.csv")
    recorder.run_query("domains t.sensetag --field genre --lexicon lexicon.csv --overwrite")
    recorder.run_query("domains t.sensetag --lemma light.n --plot domains.csv")
    recorder.record_files(*sorted(Path().glob("*.csv")))


def run_export_commands(recorder):
    inputs.create_tutorial()
    recorder.run_query("gold t.sensetag --list untagged")
    recorder.run_command("gold t.sensetag --policy majority")
    recorder.run_command("freeze t.sensetag v1")
    recorder.run_query("freeze t.sensetag")
    for format_name in EXPORT_FORMATS:
        recorder.run_command(f"export t.sensetag --format {format_name} --out gold")
    for format_name in ("senseval", "unified", "jsonl", "parquet", "csv", "wic", "cas"):
        recorder.run_command(f"export t.sensetag --format {format_name} --out gold --release v1 --standoff --raw")
    recorder.run_command("export t.sensetag --format csv --out gold")
    recorder.run_query("export t.sensetag --format csv --out gold --overwrite --split --seed 2")
    recorder.record_files("gold")


def run_imported_export_commands(recorder):
    inputs.write_source_files()
    recorder.run_text_command("new p.sensetag --inventory dictionary.csv")
    recorder.run_command("import p.sensetag lines.csv")
    for format_name in EXPORT_FORMATS:
        recorder.run_command(f"export p.sensetag --format {format_name} --out gold --raw --policy union")
    for format_name in ("senseval", "jsonl", "xlsx"):
        recorder.run_command(f"export p.sensetag --format {format_name} --out gold --coarse --split 50,0,50 --seed 3")
    recorder.run_command("export p.sensetag --format xlsx --out gold --standoff")
    recorder.record_files("gold")
    recorder.run_command("new q.sensetag")
    recorder.run_command("import q.sensetag gold/p.xml --key gold/p.key --sense-map gold/p.sensemap --annotator Ann")


def run_scoring_commands(recorder):
    inputs.write_source_files()
    inputs.write_scoring_files()
    recorder.run_query("score a.ans --key test.key")
    recorder.run_command("score a.ans --key test.key --sense-map senses.map --grain coarse --train train.key")
    recorder.run_query(
        "score a.ans b.ans --key test.key --frequencies frequencies.csv --inventory dictionary.csv "
        "--by cell --by class --by lemma --compare a b --wrong a"
    )
    recorder.run_command("score a.ans")
    with sensetag.Project.tutorial("t.sensetag") as project:
        inputs.write_project_answers(project)
    recorder.run_query("system add t.sensetag strong.ans weak.ans --overwrite")
    recorder.run_query("system list t.sensetag")
    recorder.run_command("score --project t.sensetag --compare strong weak --wrong weak --plot weak weak.csv")
    recorder.run_command("score weak.ans --project t.sensetag --part test --split 50,0,50 --seed 2 --policy union")
    recorder.record_files("weak.csv")
    recorder.run_command("system remove t.sensetag weak")
    recorder.run_command("report t.sensetag --out report.html --grain mixed")


def run_backup_commands(recorder):
    line_ids = inputs.create_tutorial()
    recorder.run_query("check t.sensetag")
    recorder.run_command(f"tag t.sensetag {line_ids[0]} money --annotator Ann")
    recorder.run_query("backups t.sensetag --now")
    recorder.run_command("restore t.sensetag 1 --out copy.sensetag")
    recorder.run_text_command("restore t.sensetag --out second.sensetag")
    inputs.truncate_file("t.sensetag")
    recorder.run_query("check t.sensetag")
    recorder.run_command("restore t.sensetag")


CLI_SCENARIOS = {
    "cli_usage": run_usage_commands,
    "cli_corpus": run_corpus_commands,
    "cli_public_data": run_public_data_commands,
    "cli_sampling": run_sampling_commands,
    "cli_tagging": run_tagging_commands,
    "cli_rules": run_rule_commands,
    "cli_team": run_team_commands,
    "cli_dominance": run_dominance_commands,
    "cli_export": run_export_commands,
    "cli_export_imported": run_imported_export_commands,
    "cli_scoring": run_scoring_commands,
    "cli_backups": run_backup_commands,
}

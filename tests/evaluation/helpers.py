"""Inputs that several scoring tests share."""

LEMMAS = ("bank.n", "run.v")
LINES_PER_LEMMA = 60
LINE_CSV_HEADER = "id,lemma,left,keyword,right,annotator,sense"
DICTIONARY_TEXT = "lemma,id,gloss,parent\n" + "".join(
    f"{lemma},1,money,\n{lemma},1a,firm,1\n{lemma},1b,building,1\n{lemma},2,river,\n" for lemma in LEMMAS
)


def export_file(project, directory, format_name, suffix, **options):
    """Export the project, and return the path of the file whose name ends in `suffix`."""
    paths = project.export(format_name, directory, **options).files
    return next(path for path in paths if path.name.endswith(suffix))


def get_gold_senses(project):
    """Return Ann's sense for each line that she tagged, by line id."""
    rows = [row for lemma in LEMMAS for row in project.lines(lemma, annotator="Ann")]
    return {row.line.id: row.tag.senses[0] for row in rows if row.tag.senses}


def read_unified_key(path):
    """Return each line's sense in an all-words key."""
    return dict(row.split() for row in path.read_text().splitlines())


def format_answers(sense_by_line_id):
    return "".join(f"{line_id} {sense_id}\n" for line_id, sense_id in sense_by_line_id.items())

"""Inputs and project summaries for the import tests."""

from tests.support.nltk_packages import build_line_table

UNNAMED_HEADER = "lemma,id,left,keyword,right,sense"
BANK_DICTIONARY = "lemma,id,gloss\nbank.n,1,a firm that keeps money\nbank.n,2,side of a river\nbank.n,3,a store\n"


def build_bank_table(*senses, first_id=0, text="the"):
    """Return a line table with no annotator column, with one line of bank.n for each of `senses`."""
    rows = [f"bank.n,n{index},{text} {index},bank,shut,{sense}" for index, sense in enumerate(senses, first_id)]
    return build_line_table(*rows, header=UNNAMED_HEADER)


def read_tags(project):
    """Return each annotator's senses, joined by `|`, by line id. An annotator with no tags has an empty dict."""
    tags = {}
    for annotator in project.list_annotators():
        tags[annotator.name] = {}
        for lemma_progress in project.status():
            for row in project.lines(lemma_progress.lemma, annotator.name):
                if row.tag.senses:
                    tags[annotator.name][row.line.id] = "|".join(row.tag.senses)
    return tags


def read_gold(project):
    """Return the keyword's left context and the agreed senses, joined by `|`, by line id."""
    gold = {}
    for lemma_progress in project.status():
        for row in project.lines(lemma_progress.lemma):
            gold[row.line.id] = (row.line.left, "|".join(row.tag.senses))
    return gold


def list_imports(project):
    """Return the history's imports, newest first."""
    return [entry for entry in project.history() if entry.kind == "import"]

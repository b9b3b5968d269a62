"""Helpers that the Tag view's tests share."""

from tests.support.nltk_packages import build_line_table


def get_proposals(user):
    """Return the proposal, or None, of each displayed line."""
    view = user.tag_view
    return [view.desk.sheet.proposal(line) for line in view.lines.displayed_lines]


def import_long_entry(project, write, line_count=6):
    """Add a lemma with 40 senses, s1 to s40, and `line_count` untagged lines."""
    sense_rows = "".join(f"cut.v,s{sense_number},gloss {sense_number}\n" for sense_number in range(1, 41))
    project.attach(inventory=write("dictionary.csv", "lemma,id,gloss\n" + sense_rows))
    line_rows = [f"cut.v,{index},a,cut,b,," for index in range(line_count)]
    project.import_files(write("lines.csv", build_line_table(*line_rows)))

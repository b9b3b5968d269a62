"""Accessors shared by the inventory tests."""


def get_sense_ids(project, lemma):
    """Return the ids of the senses of `lemma`, in order."""
    return [sense.id for sense in project.senses(lemma)]


def get_senses_by_id(project, lemma):
    """Return the senses of `lemma`, keyed by id."""
    return {sense.id: sense for sense in project.senses(lemma)}


def get_tagged_glosses(project, lemma="crane.n", annotator="Ann"):
    """Return the gloss of the sense that `annotator` gave each tagged line, by the line's left context."""
    senses_by_id = {sense.id: sense for sense, _ in project.revise(lemma).senses()}
    glosses = {}
    for row in project.lines(lemma, annotator):
        if row.tag.senses:
            left_context, _, _ = row.line.split_at_keyword()
            glosses[left_context.strip()] = senses_by_id[row.tag.senses[0]].gloss
    return glosses


def get_glosses(project, lemma):
    """Return the glosses of the senses of `lemma`, in order."""
    return [sense.gloss for sense in project.senses(lemma)]


def get_notes(project):
    """Return the notes from reading the project's dictionary, as one text."""
    return "\n".join(project.info().dictionary.notes)

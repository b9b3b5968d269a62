"""Scheme builders and accessors shared by the sampling tests."""

from sensetag import Grid, Scheme

TUTORIAL_LEMMA_COUNT = 17


def build_single_cell_scheme(quota, lines_per_lemma=10):
    """Return a scheme whose only cell contains every lemma."""
    grid = Grid(word_class="all", frequency=(), polysemy=(), quotas=((quota,),), lines=((lines_per_lemma,),))
    return Scheme((grid,))


def get_sampled_lemmas(sample):
    """Return the set of lemma names in `sample`."""
    return {row.lemma for row in sample.lemmas}


def get_line_ids(project, lemma):
    """Return the ids of the lines of `lemma`, in order."""
    return [row.line.id for row in project.lines(lemma)]

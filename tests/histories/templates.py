"""The corpus indexes and the initial projects, which are built once and shared by all histories."""

from sensetag import Corpus, Grid, LineDraw, Project, Scheme
from tests.histories import inputs

INITIAL_LEMMA_COUNT = 2
INITIAL_LINE_COUNT = 4


def build_scheme(lemma_count, line_count):
    grid = Grid("n", frequency=(), polysemy=(), quotas=((lemma_count,),), lines=((line_count,),))
    return Scheme((grid,), LineDraw(reserves=0))


class Templates:
    def __init__(self, directory):
        self.directory = directory

    def get_index_path(self, edition_index):
        return self.directory / f"corpus-{edition_index}.index"

    def get_project_path(self, has_ids):
        return self.directory / ("with-ids" if has_ids else "without-ids") / "study.sensetag"

    def build_files(self):
        for edition_index in range(inputs.CORPUS_EDITION_COUNT):
            corpus_path = self.directory / f"corpus-{edition_index}.vrt"
            inputs.write_corpus_edition(edition_index, corpus_path)
            Corpus.index(corpus_path, self.get_index_path(edition_index), columns="word,pos,lemma")

        for has_ids in (False, True):
            project_path = self.get_project_path(has_ids)
            project_path.parent.mkdir()
            dictionary_path = project_path.with_name("dictionary.csv")
            inputs.build_first_dictionary(has_ids).write_file(dictionary_path)
            with Project.new(project_path, self.get_index_path(0), dictionary_path) as project:
                project.sample(1, build_scheme(INITIAL_LEMMA_COUNT, INITIAL_LINE_COUNT))

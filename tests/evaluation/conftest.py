import random

import pytest

from sensetag import Project
from tests.evaluation.helpers import DICTIONARY_TEXT, LEMMAS, LINE_CSV_HEADER, LINES_PER_LEMMA


@pytest.fixture
def gold_project(tmp_path, write):
    """Two lemmas with nested senses. Each has 60 distinct lines in 30 documents, tagged by Ann."""
    rng = random.Random(3)
    rows = [f"{LINE_CSV_HEADER},document"]
    for lemma in LEMMAS:
        for index in range(LINES_PER_LEMMA):
            [sense_id] = rng.choices(["1", "1a", "1b", "2"], [2, 3, 3, 4])
            rows.append(f"{lemma}-{index},{lemma},{lemma} {index},word,here,Ann,{sense_id},{lemma} text {index // 2}")
    with Project.new(tmp_path / "gold.sensetag", inventory=write("dictionary.csv", DICTIONARY_TEXT)) as project:
        project.import_files(write("lines.csv", "\n".join(rows)))
        yield project

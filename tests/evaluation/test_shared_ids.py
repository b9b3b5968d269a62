"""Answers for one of several data sets that use the same instance ids."""

import pytest

import sensetag
from sensetag import SensetagError
from tests.evaluation.helpers import export_file, format_answers

WORDS_BY_DATA_SET = {"alpha": ["bank", "bank", "crane", "seal"], "beta": ["bank", "pitch", "crane"]}


def write_data_set(write, name, words, sense_number):
    """Write an all-words data set with one instance per sentence, and return the paths of its XML and its key."""
    sentences = []
    senses = {}
    for index, word in enumerate(words):
        line_id = f"d000.s{index:03}.t000"
        senses[line_id] = f"{word}%1:00:{sense_number}{index}::"
        instance = f'<instance id="{line_id}" lemma="{word}" pos="NOUN">{word}</instance>'
        sentences.append(f'<sentence id="d000.s{index:03}"><wf pos="X">{name}{index}</wf>{instance}</sentence>')
    xml_text = f'<corpus lang="en" source="{name}"><text id="d000">{"".join(sentences)}</text></corpus>'
    return write(f"{name}.data.xml", xml_text), write(f"{name}.gold.key.txt", format_answers(senses))


@pytest.fixture
def data_set_paths(write):
    items = enumerate(WORDS_BY_DATA_SET.items())
    return {name: write_data_set(write, name, words, sense_number) for sense_number, (name, words) in items}


@pytest.fixture(params=["together", "consecutively"])
def answer_paths(request, blank, data_set_paths, write):
    """Import both data sets, and return a copy of each key under a name that does not identify its data set."""
    batches = list(data_set_paths.values())
    if request.param == "together":
        batches = [[path for paths in batches for path in paths]]
    for paths in batches:
        blank.import_files(paths)
    return [write(f"run{index}", key.read_text()) for index, (_, key) in enumerate(data_set_paths.values())]


def test_each_key_gets_full_credit_on_its_own_data_set(blank, answer_paths):
    for answer_path, (name, words) in zip(answer_paths, WORDS_BY_DATA_SET.items(), strict=True):
        results = blank.score(answer_path)
        [system] = results.systems
        assert (system.correct, system.lines, system.faults.sentences) == (len(words), len(words), [])
        assert f"on {name} in the gold standard" in results.summary


def test_systems_for_different_data_sets_are_scored_apart(blank, answer_paths, tmp_path):
    blank.add_systems(answer_paths)
    results = blank.score()
    assert {system.name: (system.correct, system.lines) for system in results.systems} == {
        "run0": (4, 4),
        "run1": (3, 3),
    }
    assert results.wrong("run1") == []
    assert list(results.lemmas("run1")) == ["bank.n", "crane.n", "pitch.n"]
    assert results.compare("run1", "commonest").difference == 1
    with pytest.raises(SensetagError, match="different data sets"):
        results.compare("run0", "run1")
    assert "pitch.n" in blank.report(tmp_path / "report.html").read_text("utf-8")


def test_ids_with_data_set_prefix_are_accepted_for_both_sets(blank, answer_paths, write):
    rows = []
    for name, answer_path in zip(WORDS_BY_DATA_SET, answer_paths, strict=True):
        rows += [f"{name}.{row}\n" for row in answer_path.read_text().splitlines()]
    combined_path = write("all.txt", "".join(rows))
    [system] = blank.score(combined_path).systems
    assert (system.correct, system.lines) == (7, 7)
    [system] = sensetag.score(answer_paths[1], combined_path).systems
    assert (system.correct, system.lines) == (3, 3)


def test_file_name_breaks_tie_and_correctness_does_not(blank, answer_paths, write):
    answer_text = "d000.s000.t000 bank%1:00:10::\n"
    with pytest.raises(SensetagError, match="fit alpha and beta equally"):
        blank.score(write("alphabet", answer_text))
    assert blank.score(write("bert_alpha.txt", answer_text)).systems[0].correct == 0
    assert blank.score(write("bert_beta.txt", answer_text)).systems[0].correct == 1


def test_stored_system_stays_with_its_data_set_after_another_import(blank, data_set_paths):
    blank.import_files(data_set_paths["beta"])
    blank.add_systems(data_set_paths["beta"][1])
    blank.import_files(data_set_paths["alpha"])
    [system] = blank.score().systems
    assert (system.correct, system.lines) == (3, 3)


def test_answers_for_data_set_without_key_are_refused(blank, data_set_paths):
    blank.import_files(data_set_paths["alpha"])
    blank.import_files(data_set_paths["beta"][0])
    with pytest.raises(SensetagError, match="which is for beta"):
        blank.score(data_set_paths["beta"][1])


def test_real_all_words_keys_get_full_credit(data, blank, write):
    directories = [data / "raganato-wsd-eval" / name for name in ("semeval2007", "senseval2", "senseval3")]
    for directory in directories:
        blank.import_files(directory)
    key_texts = [next(directory.glob("*.key.txt")).read_text() for directory in directories]
    results = blank.score([write(f"run{index}", text) for index, text in enumerate(key_texts)])
    scores = sorted((system.lines, round(system.correct)) for system in results.systems)
    assert scores == [(455, 455), (1850, 1850), (2282, 2282)]


@pytest.fixture(params=["together", "consecutively"])
def table_paths(request, blank, write):
    """Import two tables that number their lines from 0. The second is longer, and has another lemma."""
    paths = []
    for name, lemma, line_count in (("alpha", "bank.n", 4), ("beta", "seal.n", 6)):
        rows = [f"{index},{lemma},{name} {index},word,here,{index % 2 + 1}\n" for index in range(line_count)]
        paths.append(write(f"{name}.csv", "id,lemma,left,keyword,right,sense\n" + "".join(rows)))
    for batch in [paths] if request.param == "together" else paths:
        blank.import_files(batch)
    return paths


def test_tables_with_same_ids_are_scored_apart(blank, table_paths, write):
    for table_path, line_count in zip(table_paths, (4, 6), strict=True):
        [system] = blank.score(write("run.csv", table_path.read_text())).systems
        assert (system.correct, system.lines) == (line_count, line_count)


def test_table_ids_without_lemmas_need_name_of_data_set(blank, table_paths, write):
    answer_text = "id,sense\n0,1\n1,1\n"
    with pytest.raises(SensetagError, match="fit alpha and beta equally"):
        blank.score(write("run.csv", answer_text))
    assert list(blank.score(write("run-beta.csv", answer_text)).lemmas("run-beta")) == ["seal.n"]


def test_export_of_tables_with_same_ids_covers_all_lines(blank, table_paths, tmp_path):
    [system] = blank.score(export_file(blank, tmp_path / "out", "csv", "blank.csv")).systems
    assert (system.correct, system.lines) == (10, 10)

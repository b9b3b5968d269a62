"""Projects in languages other than English, through the API."""

import pytest

from sensetag import Corpus, Project
from sensetag.errors import SensetagError

CZECH_WORDS = ["cena", "cukr", "čaj", "hrad", "chata"]


def write_conllu(path, sentences):
    """Write sentences of space-separated `form/lemma/UPOS` tokens."""
    blocks = []
    for sentence in sentences:
        rows = [[str(number), *token.split("/")] + ["_"] * 6 for number, token in enumerate(sentence.split(), 1)]
        blocks.append("".join("\t".join(row) + "\n" for row in rows))
    path.write_text("\n".join(blocks) + "\n", "utf-8")
    return path


def index_text(directory, text, **options):
    (directory / "text.txt").write_text(text, "utf-8")
    return Corpus.index(directory / "text.txt", directory / "index", **options)


def index_sentences(directory, sentences, **options):
    return Corpus.index(write_conllu(directory / "corpus.conllu", sentences), directory / "index", **options)


def create_project(directory, corpus, rows, **options):
    (directory / "senses.csv").write_text("\n".join(["lemma,id,gloss", *rows]), "utf-8")
    return Project.new(directory / "p.sensetag", corpus, directory / "senses.csv", **options)


def draw_keywords(project, lemma):
    """Pin `lemma`, draw the sample, and return the keywords of its lines."""
    project.pin(lemma, "test")
    project.sample()
    return sorted(line.keyword for line in project.sheet(lemma, "Ann").lines)


def test_turkish_capitals_belong_to_their_own_lemmas(tmp_path):
    corpus = index_text(tmp_path, "İş bitti. Bu iş zor.\nIşık yandı. O ışık söndü.", language="Turkish")
    assert corpus.language == "tr"
    assert {("iş", 2), ("ışık", 2)} <= set(corpus.frequency_list())
    with create_project(tmp_path, corpus, ["Işık,1,light", "İş,1,work"]) as project:
        assert project.coverage().found_count == 2
        assert draw_keywords(project, "IŞIK") == ["Işık", "ışık"]


def test_pointed_homographs_keep_their_senses_under_the_unpointed_lemma(tmp_path):
    corpus = index_sentences(tmp_path, ["ספר/ספר/NOUN על/על/ADP שולחן/שולחן/NOUN"], language="he")
    rows = ["סֵפֶר.n,1,book", "סֵפֶר.n,2,ledger", "סַפָּר.n,1,barber", "שֻׁלְחָן.n,1,table"]
    with create_project(tmp_path, corpus, rows) as project:
        assert project.coverage().found_count == 3
        assert draw_keywords(project, "סֵפֶר.n") == ["ספר"]
        senses = project.senses("ספר.n")
        assert [sense.gloss for sense in senses] == ["סֵפֶר: book", "סֵפֶר: ledger", "סַפָּר: barber"]
        assert len({sense.id for sense in senses}) == 3
        assert [sense.gloss for sense in project.senses("שולחן.n")] == ["table"]


def test_attaching_a_pointed_dictionary_again_keeps_tags(tmp_path):
    corpus = index_sentences(tmp_path, ["ספר/ספר/NOUN"], language="he")
    with create_project(tmp_path, corpus, ["סֵפֶר.n,1,book", "סַפָּר.n,1,barber"]) as project:
        draw_keywords(project, "ספר.n")
        barber = project.senses("ספר.n")[1]
        project.tag(project.sheet("ספר.n", "Ann").lines[0].id, barber.id, "Ann")
        project.attach(inventory=tmp_path / "senses.csv")
        assert project.senses("ספר.n")[1] == barber
        assert project.status("Ann")[0].tagged == 1


@pytest.mark.parametrize(
    ("language", "corpus_lemma", "headword"), [("ar", "كِتاب", "كِتَابٌ"), ("ru", "замок", "за\u0301мок")]
)
def test_marks_may_differ_between_corpus_and_dictionary(tmp_path, language, corpus_lemma, headword):
    corpus = index_sentences(tmp_path, [f"{corpus_lemma}/{corpus_lemma}/NOUN"], language=language)
    with create_project(tmp_path, corpus, [f"{headword}.n,1,thing"]) as project:
        assert draw_keywords(project, f"{headword}.n") == [corpus_lemma]


def test_text_of_undetermined_language_asks_for_its_language(tmp_path):
    assert index_text(tmp_path, "เขาดื่มน้ำ", language="und").notes[0].endswith("Name its language.")


def test_compound_with_marked_parts_has_its_ordinary_spelling(tmp_path):
    corpus = index_sentences(tmp_path, ["Stadsscholen/stad_school/NOUN ijsbeer/ijs_beer/NOUN"], language="nl")
    assert {lemma for lemma, _ in corpus.frequency_list()} == {"stadsschool.n", "ijsbeer.n"}


@pytest.mark.parametrize(
    ("language", "text", "headword"),
    [
        ("zh", "他在银行工作。银行关门了。", "银行"),
        ("ja", "駅で電車を待つ。電車が来た。", "電車"),
        ("th", "เขาชอบแมวมาก\n\nแมวกินปลา", "แมว"),
        ("en", "他在银行工作。银行关门了。", "银行"),
    ],
)
def test_unspaced_plain_text_is_sampled_with_a_classified_dictionary(tmp_path, language, text, headword):
    with create_project(tmp_path, index_text(tmp_path, text, language=language), [f"{headword}.n,1,x"]) as project:
        assert draw_keywords(project, f"{headword}.n") == [headword, headword]


@pytest.mark.parametrize(
    ("sentence", "language", "headword", "cause", "phrase"),
    [
        ("дом/дом/NOUN", "ru", "dom.n", "script", "Cyrillic"),
        ("Haus/Haus/NOUN", "de", "haus.v", "word-classes", "haus.v is haus.n"),
        ("rosa/rosa/NOUN", "la", "rosā.n", "marks", "rosā.n is rosa.n"),
        ("domy/_/NOUN", "cs", "dům.n", "no-lemmas", "no lemmas"),
        ("他每天都在那家很大的银行工作/_/NOUN", "zh", "银行.n", "unsegmented", "not split"),
    ],
)
def test_coverage_names_the_cause_and_an_example(tmp_path, sentence, language, headword, cause, phrase):
    with create_project(
        tmp_path, index_sentences(tmp_path, [sentence], language=language), [f"{headword},1,x"]
    ) as project:
        coverage = project.attach(inventory=tmp_path / "senses.csv").coverage
    assert (coverage.found_count, coverage.cause, coverage.missing_examples) == (0, cause, (headword,))
    assert phrase in coverage.warning


def test_large_dictionary_that_covers_a_small_corpus_gives_no_warning(tmp_path):
    corpus = index_sentences(tmp_path, ["Haus/Haus/NOUN"], language="de")
    rows = ["haus.n,1,house", *(f"wort{letter}.n,1,x" for letter in "abcdefgh")]
    with create_project(tmp_path, corpus, rows) as project:
        assert project.coverage().warning == ""


def test_naming_turkish_warns_of_an_index_with_default_case(tmp_path):
    with create_project(tmp_path, index_text(tmp_path, "Işık ve iş", tagger="none"), ["iş,1,work"]) as project:
        assert "language tr" in project.attach(language="tr").warning


def test_imported_lines_and_lemmas_sort_by_the_named_language(tmp_path):
    rows = [f"mít.v,Oni,mají,{word}\n{word}.n,ta,{word},je" for word in sorted(CZECH_WORDS)]
    (tmp_path / "lines.csv").write_text("\n".join(["lemma,left,keyword,right", *rows]), "utf-8")
    with Project.new(tmp_path / "p.sensetag") as project:
        project.import_files(tmp_path / "lines.csv", language="Czech")
        lines = project.sheet("mít.v", "Ann").list_sorted_lines("R1")
        assert [line.right.strip() for line in lines] == CZECH_WORDS
        expected_lemmas = [*(f"{word}.n" for word in CZECH_WORDS), "mít.v"]
        assert project.lemmas() == [row.lemma for row in project.status()] == expected_lemmas


def test_project_corpus_sorts_hits_by_the_project_language(tmp_path):
    corpus = index_text(tmp_path, " ".join(f"x {word}" for word in sorted(CZECH_WORDS)), tagger="none")
    with Project.new(tmp_path / "p.sensetag", corpus, language="cs") as project:
        lines = project.corpus().search("x").lines(sort="R1")
    assert [line.words[line.stop] for line in lines] == CZECH_WORDS


def test_named_language_outlasts_sources_until_it_is_reset(tmp_path):
    with Project.new(tmp_path / "p.sensetag", language="pt_br") as project:
        project.attach(corpus=index_text(tmp_path, "Um banco.", language="pt"))
        with pytest.raises(SensetagError, match="not a language"):
            project.attach(language="Portugese")
        assert project.language == project.info().language == "pt-BR"
        project.attach(language="und")
        assert project.language == "pt"


def test_pack_and_card_state_the_language(tmp_path):
    (tmp_path / "lines.csv").write_text("lemma,left,keyword,right,sense\nbanco.n,Um,banco,novo,1\n", "utf-8")
    with Project.new(tmp_path / "p.sensetag", language="pt_br") as project:
        project.import_files(tmp_path / "lines.csv")
        project.export("csv", tmp_path / "gold")
        project.assign(["Ann", "Ben"])
        project.pack("Ann", tmp_path / "ann.sensetag")
    [card_path] = (tmp_path / "gold").glob("*.md")
    assert 'language: ["pt"]\nlanguage_bcp47: ["pt-BR"]' in card_path.read_text("utf-8")
    with Project(tmp_path / "ann.sensetag") as pack:
        assert pack.language == "pt-BR"


def test_turkish_sketch_and_its_rule_match_capitalised_collocates(tmp_path):
    rows = [f"Işımak.v,{word},ışıdı,{number}" for number, word in enumerate(["Işık", "ışık", "IŞIK"])]
    (tmp_path / "lines.csv").write_text("\n".join(["lemma,left,keyword,right", *rows]), "utf-8")
    with Project.new(tmp_path / "p.sensetag", language="tr") as project:
        project.import_files(tmp_path / "lines.csv")
        sheet = project.sheet("ışımak.v", "Ann")
        [entry] = sheet.sketch()
        assert (entry.word, entry.lines, len(sheet.matches(entry.pattern))) == ("ışık", 3, 3)

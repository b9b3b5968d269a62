"""Indexing and searching dependency parses."""

import pytest

from sensetag import Corpus, Project
from sensetag.errors import PatternError, SensetagError
from sensetag.files.sources import BLOCK_BYTES, InputFile
from sensetag.formats.corpora import token_rows
from sensetag.records.text.lines import Sentence, encode_dependencies

TRANSITIVE = (
    "Thieves thief NOUN 2 nsubj|robbed rob VERB 0 root|the the DET 5 det|old old ADJ 5 amod|bank bank NOUN 2 obj"
)
PASSIVE = "Banks bank NOUN 3 nsubj:pass|were be AUX 3 aux:pass|robbed rob VERB 0 root"
INTRANSITIVE = "Old old ADJ 3 amod|river river NOUN 3 compound|banks bank NOUN 4 nsubj|slip slip VERB 0 root"


def format_conllu(sentence, *comments):
    """Return `sentence`, whose tokens are `word lemma tag head relation` separated by `|`, in CoNLL-U format."""
    rows = list(comments)
    for token_id, token in enumerate(sentence.split("|"), 1):
        word, lemma, tag, head, relation = token.split()
        rows.append(f"{token_id}\t{word}\t{lemma}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_")
    return "\n".join(rows) + "\n\n"


def get_keyword_sentence(line):
    """Return the sentence of `line` that contains its keyword."""
    keyword_sentence_start, _ = line.get_sentence_span()
    sentence_start = 0
    for sentence in line.sentences:
        if sentence_start == keyword_sentence_start:
            return sentence
        sentence_start += sentence.length
    pytest.fail(f"no sentence of line {line.id} starts at token {keyword_sentence_start}")


def test_sentence_round_trips_dependencies():
    dependencies = [(2, "nsubj:pass"), (0, "root"), (None, ""), (2, "obj")]
    sentence = Sentence(words="a\tb\tc\td", tags="\t\t\t", lemmas="\t\t\t", syntax=encode_dependencies(dependencies))
    assert sentence.list_dependencies() == dependencies
    assert encode_dependencies([(None, "")] * 3) == ""
    assert Sentence(words="a", tags="", lemmas="", syntax="4:obj").list_dependencies() == [(None, "obj")]


@pytest.mark.parametrize("chunk_size", [41, 1 << 20])
def test_index_preserves_heads_and_metadata_across_chunk_boundaries(index_text, monkeypatch, chunk_size):
    original_iter_chunks = InputFile.iter_chunks

    def iter_chunks(self, size=chunk_size):
        return original_iter_chunks(self, size)

    monkeypatch.setattr(InputFile, "iter_chunks", iter_chunks)
    # Each chunk becomes a block of its own.
    monkeypatch.setattr(token_rows, "_DECODED_PART_BYTES", BLOCK_BYTES)
    sentences = [
        format_conllu(TRANSITIVE, "# meta::genre = news"),
        format_conllu(
            PASSIVE, "# meta::year = 1990", "# newdoc id = b", "# title = x = y", "# sent_id = 1", "# mood = sad"
        ),
        format_conllu(INTRANSITIVE, "# newdoc", "# newdoc genre = lore", "# newdoc_url = u", "# global.Entity = e"),
    ]
    lines = index_text("c.conllu", "".join(sentences)).kwic("bank.n").lines
    assert [tuple(line.document) for line in lines] == [
        ("c", {"genre": "news"}),
        ("b", {"year": "1990", "title": "x = y"}),
        ("c~2", {"genre": "lore", "url": "u"}),
    ]
    assert lines[1].sentences[0].list_dependencies() == [(3, "nsubj:pass"), (3, "aux:pass"), (0, "root")]


def test_repeated_newdoc_continues_document_unless_metadata_changes(index_text):
    headers = [
        ["# newdoc id = a"],
        ["# newdoc id = a", "# meta::genre = news"],
        ["# newdoc id = a", "# meta::genre = lore"],
        ["# newdoc id = b"],
        ["# newdoc id = a"],
        ["# newdoc"],
        ["# newdoc"],
    ]
    text = "".join(format_conllu(PASSIVE, *comments) for comments in headers)
    lines = index_text("c.conllu", text).kwic("bank.n").lines
    assert [line.id for line in lines] == ["a:1", "a:4", "a~2:1", "b:1", "a~3:1", "c:1", "c~2:1"]
    assert [line.document.metadata.get("genre") for line in lines[:3]] == ["news", "news", "lore"]


def test_unparsed_corpus_stores_no_arcs_and_rejects_syntactic_patterns(index_text):
    parsed_fingerprint = index_text("c.conllu", format_conllu(PASSIVE))._index.manifest["fingerprint"]
    corpus = index_text("c.conllu", format_conllu("Banks bank NOUN _ _|were be AUX _ _|robbed rob VERB _ _"))
    assert corpus.is_parsed is False
    assert list(corpus.path.glob("arcs*")) == []
    assert corpus._index.manifest["fingerprint"] == parsed_fingerprint
    with pytest.raises(PatternError, match="no dependency relations"):
        corpus.kwic('[deprel="obj"]')


def test_index_combines_parsed_and_unparsed_files(write, tmp_path):
    unparsed_text = "Banks\tNOUN\tbank\nslip\tVERB\tslip\n"
    paths = [write("a.vrt", unparsed_text), write("b.conllu", format_conllu(PASSIVE)), write("c.vrt", unparsed_text)]
    corpus = Corpus.index(paths, tmp_path / "index")
    assert [line.id for line in corpus.kwic('[head_lemma="rob"]').lines] == ["b:1", "b:2"]
    assert [bool(line.sentences[0].syntax) for line in corpus.kwic("bank.n").lines] == [False, True, False]


def test_index_discards_out_of_range_head_and_rejects_non_numeric_head(index_text):
    out_of_range_sentence = format_conllu("The the DET 2 det|bank bank NOUN 4 nsubj")
    corpus = index_text("c.conllu", out_of_range_sentence + format_conllu(PASSIVE))
    assert corpus.kwic("the").lines[0].sentences[0].list_dependencies() == [(2, "det"), (None, "")]

    non_numeric_sentence = format_conllu("The the DET 2 det|bank bank NOUN x nsubj")
    with pytest.raises(SensetagError, match=r"c\.conllu, line 6:"):
        index_text("c.conllu", format_conllu(PASSIVE) + non_numeric_sentence)


def test_sketch_entry_pattern_matches_the_lines_that_it_counts(index_text, tmp_path):
    sentences = [TRANSITIVE] * 3 + [PASSIVE] + [INTRANSITIVE] * 2
    corpus = index_text("c.conllu", "".join(map(format_conllu, sentences)))
    expected_line_counts = {
        "bank.n": {("object of", "rob"): 4, ("subject of", "slip"): 2, ("modifiers", "old"): 5},
        "rob.v": {("objects", "bank"): 4, ("subjects", "thief"): 3},
    }
    with Project.new(tmp_path / "p.sensetag", corpus) as project:
        project.revise_scheme(classes=["n", "v"])
        project.sample()
        for lemma, line_count_by_collocation in expected_line_counts.items():
            sheet = project.sheet(lemma, "Ann")
            entry_by_collocation = {(entry.slot, entry.word): entry for entry in sheet.sketch()}
            for collocation, line_count in line_count_by_collocation.items():
                entry = entry_by_collocation[collocation]
                assert len(sheet.matches(entry.pattern)) == line_count
                assert entry.lines == line_count


def test_index_preserves_every_dependency_of_real_treebank(data, tmp_path):
    treebank_path = data / "conllu-en-ewt/en_ewt-ud-dev.conllu"
    head_column = 6
    relation_column = 7
    expected = []
    for row in treebank_path.read_text("utf-8").split("\n"):
        columns = row.split("\t")
        if columns[0].isdigit():
            expected.append((int(columns[head_column]), columns[relation_column]))

    corpus = Corpus.index(treebank_path, tmp_path / "index")
    dependencies = []
    for line in corpus.kwic('[deprel="root"]', 9999).lines:
        dependencies += get_keyword_sentence(line).list_dependencies()
    assert dependencies == expected

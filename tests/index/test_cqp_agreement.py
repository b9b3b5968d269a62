"""Every hit of several hundred queries, compared with CQP's on a treebank. Needs Corpus Workbench on PATH."""

import re
import shutil
import subprocess

import pytest

from sensetag import Corpus
from sensetag.index import attribute
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.cql.parsing import parse_cql
from sensetag.index.query.matcher import PatternMatcher
from sensetag.progress import ignore_progress
from tests.index.cqp_queries import list_cqp_queries

SENTENCES_PER_DOCUMENT = 7


def convert_treebank(treebank_path, directory):
    """Write the treebank's words as `c.conllu` and as `c.vrt`, in documents of three genres."""
    conllu_lines = []
    vertical_lines = []
    sentences = treebank_path.read_text("utf-8").strip().split("\n\n")
    for start in range(0, len(sentences), SENTENCES_PER_DOCUMENT):
        genre = "abc"[start % 3]
        conllu_lines += [f"# newdoc id = d{start}", f"# meta::genre = {genre}"]
        vertical_lines.append(f'<text genre="{genre}">')
        for sentence in sentences[start : start + SENTENCES_PER_DOCUMENT]:
            rows = [row for row in sentence.split("\n") if re.match(r"\d+\t", row)]
            conllu_lines += [*rows, ""]
            vertical_lines.append("<s>")
            for row in rows:
                _, word, lemma, upos, xpos, _, _, relation, _, _ = row.split("\t")
                cells = [word, upos, word if lemma == "_" else lemma, xpos, relation]
                vertical_lines.append("\t".join(cells).replace("&", "&amp;").replace("<", "&lt;"))
            vertical_lines.append("</s>")
        vertical_lines.append("</text>")
    (directory / "c.conllu").write_text("\n".join(conllu_lines) + "\n", "utf-8")
    (directory / "c.vrt").write_text("\n".join(vertical_lines) + "\n", "utf-8")


def find_cqp_spans(directory, queries):
    """Return the hits of each of `queries` in `c.vrt`."""
    (directory / "data").mkdir()
    attributes = ["-P", "pos", "-P", "lemma", "-P", "xpos", "-P", "deprel", "-S", "s", "-S", "text:0+genre"]
    paths = ["-f", directory / "c.vrt", "-d", directory / "data", "-R", directory / "c"]
    subprocess.run(["cwb-encode", "-c", "utf8", "-xs", *paths, *attributes], check=True)
    subprocess.run(["cwb-makeall", "-r", directory, "C"], check=True, capture_output=True)
    script = "C;\n" + "".join(f"Hits = {query.rstrip(';')};\ndump Hits; discard Hits; .EOL.;\n" for query in queries)
    process = subprocess.run(["cqp", "-c", "-r", directory], input=script, capture_output=True, encoding="utf-8")
    assert not process.stderr, process.stderr
    dumps = process.stdout.split("-::-EOL-::-")[:-1]
    return [[(int(first), int(last)) for first, last in re.findall(r"(?m)^(\d+)\t(\d+)", dump)] for dump in dumps]


def find_disagreements(treebank_path, directory):
    """Return the first hits that only sensetag finds, and that only CQP finds, for each query that has any."""
    convert_treebank(treebank_path, directory)
    index = CorpusIndex(Corpus.index(directory / "c.conllu", directory / "index").path)
    queries = list_cqp_queries()
    disagreements = {}
    for query, expected in zip(queries, find_cqp_spans(directory, queries), strict=True):
        first_positions, last_positions = PatternMatcher(parse_cql(query), index).find_matches(ignore_progress)
        spans = list(zip(first_positions.tolist(), last_positions.tolist(), strict=True))
        if spans != expected:
            disagreements[query] = (sorted({*spans} - {*expected})[:3], sorted({*expected} - {*spans})[:3])
    return disagreements


@pytest.mark.skipif(shutil.which("cqp") is None, reason="needs cqp, cwb-encode and cwb-makeall on PATH")
def test_hits_equal_those_of_cqp(data, tmp_path, monkeypatch):
    monkeypatch.setattr(attribute, "_MIN_SLICED_VALUE_COUNT", 0)
    assert find_disagreements(data / "conllu-en-ewt/en_ewt-ud-dev.conllu", tmp_path) == {}

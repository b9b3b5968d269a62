"""The generated corpus, dictionaries and tables, and the parsers that recover uses and meanings from their text."""

import csv
import re
from hashlib import blake2b
from random import Random
from typing import NamedTuple

from tests.histories.oracle.events import Use

MEANINGS_BY_LEMMA = {
    "bank.n": ("money", "river", "store"),
    "crane.n": ("bird", "hoist", "neck"),
    "seal.n": ("animal", "stamp", "gasket"),
}
LEMMAS = tuple(MEANINGS_BY_LEMMA)
CORPUS_EDITION_COUNT = 5
DUPLICATED_MARKERS = ("b0", "c1", "s2")
"""Each lemma has one sentence that occurs in two documents."""

_DOCUMENT_COUNT = 6
_WORDING_PATTERN = re.compile(r"\bwording\d+")
_SENTENCE_PATTERN = re.compile(r"[^.]+\.")


def get_headword(lemma):
    return lemma.removesuffix(".n")


def build_sentence(*lemmas_and_markers):
    """Return the words of a sentence in which each lemma's headword is followed by its marker."""
    words = []
    for lemma, marker in lemmas_and_markers:
        words += ["the", get_headword(lemma), marker]
    return [*words, "."]


def _build_first_edition():
    """Return each document's sentences. Their lengths are multiples of 4 words, so insertions make line ids collide."""
    documents = []
    for document_index in range(_DOCUMENT_COUNT):
        sentences = [build_sentence((lemma, f"{lemma[0]}{document_index}")) for lemma in LEMMAS]
        Random(document_index).shuffle(sentences)
        documents.append([["nothing", "is", f"here{document_index}", "."], *sentences])

    documents[0].append(["and", *build_sentence(("bank.n", "b6"), ("bank.n", "b7"))])
    documents[1].append(["and", *build_sentence(("crane.n", "c6"), ("seal.n", "s6"))])
    for sentences, lemma, marker in zip(documents[-len(LEMMAS) :], LEMMAS, DUPLICATED_MARKERS, strict=True):
        sentences.append(build_sentence((lemma, marker)))
    return documents


def build_corpus_edition(edition_index):
    """Return each document's sentences. An edition is the previous one with an insertion in every document."""
    documents = _build_first_edition()
    for index in range(1, edition_index + 1):
        for document_index, sentences in enumerate(documents):
            lemma = LEMMAS[(document_index + index) % len(LEMMAS)]
            if index % 2:
                sentences.insert(0, build_sentence((lemma, f"{lemma[0]}{index}{document_index}")))
            elif document_index == index:
                sentences[-1].insert(0, "also")
            else:
                filler = next(sentence for sentence in sentences if "nothing" in sentence)
                filler.insert(0, "now")
    return documents


def write_corpus_edition(edition_index, path):
    headwords = {get_headword(lemma) for lemma in LEMMAS}
    rows = []
    for document_index, sentences in enumerate(build_corpus_edition(edition_index)):
        rows.append(f'<doc id="d{document_index}">')
        for words in sentences:
            rows.append("<s>")
            rows += [f"{word}\t{'NN' if word in headwords else 'DT'}\t{word}" for word in words]
            rows.append("</s>")
        rows.append("</doc>")
    path.write_text("\n".join(rows) + "\n", "utf-8")


def parse_use(lemma, document, text, keyword_start):
    """Return the use whose keyword starts at the character offset `keyword_start` of the passage `text`."""
    _, marker, *_ = re.findall(r"\w+", text[keyword_start:])
    match = next(match for match in _SENTENCE_PATTERN.finditer(text) if match.end() > keyword_start)
    sentence = " ".join(re.findall(r"\w+", match.group()))
    return Use(lemma=lemma, marker=marker, document=document, sentence=sentence)


def build_gloss(meaning, wording="", paraphrase=""):
    """Return a gloss that starts with `meaning`. No other word is shared with another meaning or `paraphrase`."""
    digest = blake2b(f"{meaning}{paraphrase}".encode(), digest_size=8).hexdigest()
    return f"{meaning} {digest[:8]} {digest[8:]} {wording}".strip()


def parse_meaning(gloss):
    return gloss.split()[0].lower()


def parse_wording(gloss):
    """Return the word that a rewording appended to `gloss`, or the empty string."""
    match = _WORDING_PATTERN.search(gloss)
    return match.group() if match else ""


class DictionaryRow(NamedTuple):
    lemma: str
    id: str
    meaning: str
    paraphrase: str = ""
    """Selects the words of the gloss."""


class DictionaryEdition(NamedTuple):
    rows: tuple[DictionaryRow, ...]
    has_ids: bool
    is_punctuated: bool = False
    """Whether each gloss has a capital and a full stop."""

    def list_rows(self, lemma):
        return [row for row in self.rows if row.lemma == lemma]

    def renumber_rows(self):
        """Return a copy in which each lemma's ids are 1, 2, 3 in row order."""
        rows = []
        for lemma in LEMMAS:
            rows += [row._replace(id=str(sense_number)) for sense_number, row in enumerate(self.list_rows(lemma), 1)]
        return self._replace(rows=tuple(rows))

    def write_file(self, path):
        records = []
        for row in self.rows:
            gloss = build_gloss(row.meaning, paraphrase=row.paraphrase)
            if self.is_punctuated:
                gloss = f"{gloss.capitalize()}."
            record = {"lemma": row.lemma, "gloss": gloss}
            if self.has_ids:
                record["id"] = row.id
            records.append(record)
        write_table(records, path)

    def _describe_row(self, row):
        description = f"{row.meaning}({row.paraphrase})" if row.paraphrase else row.meaning
        return f"{row.id}={description}" if self.has_ids else description

    def __str__(self):
        entries = []
        for lemma in LEMMAS:
            senses = [self._describe_row(row) for row in self.list_rows(lemma)]
            entries.append(f"{lemma}: {' '.join(senses)}")
        suffix = ", with capitals and full stops" if self.is_punctuated else ""
        return f"[{'; '.join(entries)}]{suffix}"


def build_first_dictionary(has_ids):
    rows = []
    for lemma, meanings in MEANINGS_BY_LEMMA.items():
        rows += [DictionaryRow(lemma=lemma, id="", meaning=meaning) for meaning in meanings]
    return DictionaryEdition(rows=tuple(rows), has_ids=has_ids).renumber_rows()


def write_table(records, path):
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, fieldnames=list(records[0]))
        writer.writeheader()
        writer.writerows(records)


def read_table(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))

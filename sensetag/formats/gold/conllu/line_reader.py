"""Read the words of a CoNLL-U file that have a `Sense` in their MISC column, as concordance lines."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.safe_names import decode_name
from sensetag.formats.corpora.conllu import row_blocks
from sensetag.formats.corpora.conllu.columns import (
    DEPREL,
    HEAD,
    ID,
    LEMMA,
    MISC,
    UNSPECIFIED,
    UPOS,
    XPOS,
    Row,
    parse_misc,
)
from sensetag.formats.corpora.conllu.comments import parse_document_comments
from sensetag.formats.corpora.conllu.sentence_table import SentenceTable
from sensetag.formats.corpora.conllu.sentences import ConlluSentence, WrittenText, convert_form_to_word
from sensetag.formats.gold.conllu import attributes
from sensetag.language.rules import Language
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import build_lemma_name, parse_word_class
from sensetag.records.tags import ImportedLabel, ImportedLines
from sensetag.records.text.layout import clean_word
from sensetag.records.text.lines import SPACE_SEPARATOR, Document, Line, Sentence, build_line_id, encode_dependencies
from sensetag.records.text.passages import DocumentText, build_written_sentence


class _Keyword(NamedTuple):
    """A word that has a sense."""

    token_index: int
    """Its index in its excerpt."""
    row: Row
    value_by_name: dict[str, str]
    default_headword: str
    line_number: int


@dataclass
class _Excerpt:
    """Consecutive sentences of one document. An export has several for a document whose lines are far apart."""

    document_id: str
    metadata: dict[str, str]
    sentences: list[Sentence] = field(default_factory=list)
    keywords: list[_Keyword] = field(default_factory=list)
    token_count: int = 0

    def add_sentence(self, sentence: Sentence, source: ConlluSentence, line_number: int) -> None:
        """Append `sentence`, which was built from `source`. Its first word is at `line_number`."""
        word_rows = source.list_word_rows()
        for index, row in enumerate(word_rows):
            if attributes.SENSE in row[MISC] and attributes.parse_senses(value_by_name := parse_misc(row[MISC])):
                headwords = sentence.words if row[LEMMA] == UNSPECIFIED else sentence.lemmas
                headword = headwords.split(SPACE_SEPARATOR)[index]
                row_line_number = line_number + source.rows.index(row) - source.rows.index(word_rows[0])
                self.keywords.append(_Keyword(self.token_count + index, row, value_by_name, headword, row_line_number))
        self.sentences.append(sentence)
        self.token_count += len(word_rows)


def read_conllu_lines(source: InputFile, context: ReadContext) -> ImportedLines:
    """Return a line and a label for each word that has a `Sense`."""
    imported = ImportedLines()
    file_token_count = 0
    token_counts_by_document: Counter[str] = Counter()
    for excerpt in _iter_excerpts(source, context):
        document_text = DocumentText(Document(excerpt.document_id, excerpt.metadata), excerpt.sentences)
        excerpt_offset = token_counts_by_document[excerpt.document_id]
        # The words of documents with no id are numbered from the start of the file.
        id_prefix = excerpt.document_id or source.path.stem
        id_offset = excerpt_offset if excerpt.document_id else file_token_count
        for keyword in excerpt.keywords:
            default_id = build_line_id(id_prefix, id_offset + keyword.token_index)
            try:
                line = _build_line(document_text, keyword, default_id, context.get_language())
            except ValueError as error:
                context.bad_rows.report_row(BadRowError(source.name, f"{error} Correct it.", keyword.line_number))
                continue
            senses = attributes.parse_senses(keyword.value_by_name)
            imported.lines.append(replace(line, offset=excerpt_offset + line.offset) if excerpt_offset else line)
            imported.labels.append(ImportedLabel(line_id=line.id, annotator="", senses=senses, has_exact_ids=True))
            imported.has_export_layout |= attributes.LINE_ID in keyword.value_by_name
        file_token_count += excerpt.token_count
        if excerpt.token_count:
            # The extra token stands for the text between two excerpts, so that an export does not join them.
            token_counts_by_document[excerpt.document_id] += excerpt.token_count + 1

    if not imported.lines:
        raise InputError(source.name, "has no Sense= in its MISC column. To draw lines from it, add it as the corpus.")
    return imported


def _build_line(document_text: DocumentText, keyword: _Keyword, default_id: str, language: Language) -> Line:
    """Build the line of `keyword`. Raise `ValueError` if its attributes are invalid."""
    line_id = decode_name(keyword.value_by_name.get(attributes.LINE_ID, "")) or default_id
    lemma = decode_name(keyword.value_by_name.get(attributes.LEMMA, ""))
    if not lemma:
        lemma = build_lemma_name(keyword.default_headword, parse_word_class(keyword.row[UPOS]) or "", language)
    spans = attributes.parse_keyword_spans(keyword.value_by_name, int(keyword.row[ID]))
    token_count = max(stop for _, stop in spans)
    line = document_text.build_line(
        line_id, build_lemma_name(lemma, language=language), keyword.token_index, token_count
    )
    if line.stop - line.start < token_count:
        raise ValueError(f"the keyword extends over {token_count} words, but only {line.stop - line.start} remain.")
    if len(spans) == 1:
        return line
    return line.with_spans((line.start + start, line.start + stop) for start, stop in spans)


def _iter_sentences(source: InputFile, context: ReadContext) -> Iterator[tuple[Sentence, ConlluSentence, int]]:
    """Yield each sentence with its rows and the line number of its first word. Report what is left out."""
    sense_count = 0
    ignored_text_count = 0
    for raw_block in row_blocks.iter_raw_blocks(source):
        row_block = row_blocks.standardize_block(raw_block)
        for error in row_block.errors:
            context.bad_rows.report_row(error)
        if row_block.removed_row_count:
            word_text = format_count(row_block.removed_row_count, "word")
            context.notes.append(f"{source.path.name}: left out {word_text} in sentences with a bad row.")
        table = SentenceTable(row_block, source.path.name)
        annotations = table.build_annotations().to_pylist()
        for block, annotation, line_number in zip(
            table.blocks.to_pylist(), annotations, table.line_numbers.tolist(), strict=True
        ):
            source_sentence = ConlluSentence.parse_block(block)
            written_text = source_sentence.build_written_text()
            ignored_text_count += written_text.ignores_text_comment
            other_cells = [row[MISC] for row in source_sentence.rows if not row[ID].isdecimal()]
            sense_count += sum(attributes.SENSE in parse_misc(cell) for cell in other_cells)
            sentence = _build_sentence(written_text, source_sentence.list_word_rows())
            yield sentence._replace(annotation=annotation), source_sentence, line_number
    if sense_count:
        sense_text = format_count(sense_count, "Sense attribute")
        context.notes.append(f"{source.path.name}: left out {sense_text} of ranges or empty nodes, which are no words.")
    if ignored_text_count:
        sentence_text = format_count(ignored_text_count, "sentence")
        context.notes.append(
            f"{source.path.name}: in {sentence_text}, # text differs from the tokens, which were used."
        )


def _iter_excerpts(source: InputFile, context: ReadContext) -> Iterator[_Excerpt]:
    excerpt = _Excerpt(source.path.stem, {})
    for sentence, source_sentence, line_number in _iter_sentences(source, context):
        document_id, metadata = parse_document_comments(source_sentence.comments)
        first_attributes = parse_misc(source_sentence.list_word_rows()[0][MISC])
        if document_id is None and attributes.DOCUMENT in first_attributes:
            document_id = decode_name(first_attributes[attributes.DOCUMENT])
            if document_id == excerpt.document_id:
                metadata = excerpt.metadata | metadata
        if document_id is not None:
            yield excerpt
            excerpt = _Excerpt(document_id, {})
        excerpt.metadata.update(metadata)
        excerpt.add_sentence(sentence, source_sentence, line_number)
    yield excerpt


def _build_sentence(written_text: WrittenText, word_rows: list[Row]) -> Sentence:
    """Build a sentence from its text and its words. A word's tag is its XPOS, or else its UPOS."""
    tokens = []
    dependencies = []
    for token, row in zip(written_text.tokens, word_rows, strict=True):
        tag = row[UPOS].strip(UNSPECIFIED) if row[XPOS] == UNSPECIFIED else row[XPOS]
        lemma = "" if row[LEMMA] == UNSPECIFIED else convert_form_to_word(row[LEMMA])
        tokens.append(token._replace(tag=clean_word(tag), lemma=lemma))
        head = None if row[HEAD] == UNSPECIFIED else int(row[HEAD])
        dependencies.append((head, clean_word(row[DEPREL])))
    sentence = build_written_sentence(written_text.text, tokens, written_text.separator)
    return sentence._replace(syntax=encode_dependencies(dependencies))

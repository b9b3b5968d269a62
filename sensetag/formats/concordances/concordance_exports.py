"""Import a concordance from AntConc, Sketch Engine, KonText or CQPweb. A file contains the lines of one lemma."""

import re
import unicodedata
from collections import Counter

from sensetag.errors import BadRowError, InputError, ReaderOptionError
from sensetag.files.sources import InputFile
from sensetag.formats.common.content_ids import ContentIdGenerator
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.table_reader import normalize_heading, split_at_pipes
from sensetag.formats.concordances import columns, concordance_tables, concordance_text
from sensetag.formats.concordances.hits import ConcordanceHit, ConcordanceLayout, KwicText, clean_hits
from sensetag.formats.concordances.query import infer_lemma_from_query
from sensetag.language.rules import Language
from sensetag.records.lexicon import build_lemma_name, split_lemma
from sensetag.records.tags import ImportedLabel, ImportedLines
from sensetag.records.text.lines import Document
from sensetag.records.text.running_text import build_line_from_text

_LAYOUTS = (concordance_text.LAYOUT, concordance_tables.LAYOUT, columns.LAYOUT)
"""In detection order."""
_DOCUMENT_ID_HEADING = re.compile(r"(doc|text|bncdoc|opus)[. ](id|file( ?name)?)|file( ?name)?|references?")
_NON_METADATA_HEADING = re.compile(
    r"number of hit|row( id)?|tagged (context|query|concordance) .*|sense|annotator|note"
)
_TOKEN_NUMBER = re.compile(r"#\d+")


def is_concordance_export(source: InputFile) -> bool:
    """Return whether `source` matches a concordance layout. A table of lemmas or of plain sentences does not."""
    if concordance_tables.has_lemma_column(source) or concordance_tables.is_sentence_table(source):
        return False
    return detect_layout(source) is not None


def read_concordance_export(source: InputFile, lemma: str | None, context: ReadContext) -> ImportedLines:
    """Return the lines in `source`, with labels from any columns headed sense, annotator and note.

    If `lemma` is None, it is inferred from the query in the file. Raise `InputError` if that is impossible.
    """
    lemma = build_lemma_name(lemma or "", language=context.get_language())
    headword, _ = split_lemma(lemma)
    layout = concordance_tables.LAYOUT if context.options.columns else detect_layout(source) or columns.LAYOUT
    bad_row_count = len(context.bad_rows.messages)
    concordance = layout.read_concordance(source, headword, context)
    hits = clean_hits(list(concordance.hits), headword)
    if not hits:
        raise InputError(source.name, "has no concordance lines. Export them again.")
    if not lemma:
        # Read the file again, because the headword affects how keywords are located.
        del context.bad_rows.messages[bad_row_count:]
        lemma = _infer_lemma(source, concordance.preamble, hits, context.get_language())
        return read_concordance_export(source, lemma, context)
    return _convert_hits(source, hits, lemma, context)


def detect_layout(source: InputFile) -> ConcordanceLayout | None:
    """Return the first layout that `source` matches, if any."""
    for layout in _LAYOUTS:
        if layout.matches_source(source):
            return layout
    return None


def _infer_lemma(source: InputFile, preamble: str, hits: list[ConcordanceHit], language: Language) -> str:
    """Return the lemma that the query selects, or raise an `InputError` that suggests the most frequent keyword."""
    keywords = [hit.text.keyword for hit in hits]
    if lemma := infer_lemma_from_query(preamble, keywords, language):
        return lemma
    [(suggested_lemma, _)] = Counter(build_lemma_name(keyword, language=language) for keyword in keywords).most_common(
        1
    )
    problem = f"does not say its lemma. Give the lemma, such as `{suggested_lemma}` or `bank.n`."
    raise ReaderOptionError(source.name, problem, "Use --lemma.")


def _convert_hits(source: InputFile, hits: list[ConcordanceHit], lemma: str, context: ReadContext) -> ImportedLines:
    """Convert `hits` to lines and labels. Identical hits from different annotators become one line."""
    headword, _ = split_lemma(lemma)
    id_generator = ContentIdGenerator()
    line_by_id = {}
    labels = []
    for hit in hits:
        if not hit.text.keyword:
            problem = "the keyword is empty. Fill it in, or remove the line."
            context.bad_rows.report_row(BadRowError(source.name, problem, hit.line_number))
            continue
        document = _build_document(hit.references)
        value_by_heading = {normalize_heading(name): value for name, value in hit.references.items()}
        annotator = value_by_heading.get("annotator", "")
        id_content = _build_id_content(headword, document, hit.exported_text or hit.text)
        line_id = id_generator.generate_id(id_content, annotator)
        if line_id not in line_by_id:
            line_by_id[line_id] = build_line_from_text(line_id, lemma, document, hit.text)
        senses = tuple(dict.fromkeys(split_at_pipes(value_by_heading.get("sense", ""))))
        note = value_by_heading.get("note", "")
        if senses or note:
            labels.append(ImportedLabel(line_id=line_id, annotator=annotator, senses=senses, note=note))
    return ImportedLines(lines=list(line_by_id.values()), labels=labels)


def _build_id_content(headword: str, document: Document, text: KwicText) -> str:
    """Return the string to hash for a line id. It is independent of line order and of display options."""
    parts_without_spaces = ["".join(part.split()) for part in text]
    content = "\t".join([headword, document.id, *parts_without_spaces])
    return unicodedata.normalize("NFC", content)


def _build_document(references: dict[str, str]) -> Document:
    metadata = {
        name: value.strip()
        for name, value in references.items()
        if value.strip() and not _NON_METADATA_HEADING.fullmatch(normalize_heading(name))
    }
    id_parts = [part for part in _list_document_id_parts(metadata) if not _TOKEN_NUMBER.fullmatch(part)]
    return Document(id=",".join(id_parts), metadata=metadata)


def _list_document_id_parts(metadata: dict[str, str]) -> list[str]:
    """Return the parts of the document id column, else the unnamed references, else the first two values."""
    for name, value in metadata.items():
        if _DOCUMENT_ID_HEADING.fullmatch(normalize_heading(name)):
            return [part.strip() for part in value.split(",")]
    unnamed_references = [value for name, value in metadata.items() if name.startswith("reference ")]
    return unnamed_references or list(metadata.values())[:2]

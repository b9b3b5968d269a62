"""Read SemCor's sense-tagged tokens as concordance lines."""

from itertools import chain

from sensetag.files.sources import InputFile
from sensetag.formats.corpora import semcor
from sensetag.records.tags import ImportedLabel, ImportedLines
from sensetag.records.text.lines import SPACE_SEPARATOR, Sentence, build_line_id
from sensetag.records.text.passages import DocumentText, build_sentence

SEMCOR_ANNOTATOR = "SemCor"


def read_semcor_lines(source: InputFile) -> ImportedLines:
    """Return a line and a label for each token that has a sense key. Proper names are counted and skipped."""
    imported = ImportedLines(annotator=SEMCOR_ANNOTATOR)
    for document, sentences in semcor.read_semcor_documents(source):
        document_text = DocumentText(document, [_build_semcor_sentence(tokens) for tokens in sentences])
        for token_index, token in enumerate(chain.from_iterable(sentences)):
            if token.is_proper_name:
                imported.skipped_name_count += 1
            if token.sense_keys:
                line_id = build_line_id(document.id, token_index)
                label = ImportedLabel(line_id=line_id, annotator="", senses=token.sense_keys, has_exact_ids=True)
                imported.lines.append(document_text.build_line(line_id, token.lemma, token_index))
                imported.labels.append(label)
    return imported


def _build_semcor_sentence(tokens: list[semcor.SemcorToken]) -> Sentence:
    """Build a sentence from `tokens`. Each token's `type` is its word, tag and lemma, joined by `SPACE_SEPARATOR`."""
    values = SPACE_SEPARATOR.join([token.type for token in tokens]).split(SPACE_SEPARATOR)
    words = values[0::3]
    tags = values[1::3]
    lemmas = values[2::3]
    return build_sentence(words, tags, lemmas)

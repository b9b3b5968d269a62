"""Read CoNLL-U as a corpus."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.errors import BadRowError
from sensetag.files.sources import InputFile
from sensetag.files.threads import map_in_threads
from sensetag.formats.corpora.conllu import row_blocks
from sensetag.formats.corpora.conllu.columns import DEPREL, FORM, HEAD, UNSPECIFIED, XPOS
from sensetag.formats.corpora.conllu.comments import DOCUMENT_COMMENT_PATTERN, parse_document_comments
from sensetag.formats.corpora.conllu.row_blocks import RawRowBlock
from sensetag.formats.corpora.conllu.sentence_table import SentenceTable
from sensetag.formats.corpora.conllu.sentences import convert_form_to_word
from sensetag.formats.corpora.corpus_items import CorpusItem
from sensetag.formats.corpora.omissions import Omission
from sensetag.formats.corpora.token_rows import convert_mask_to_numpy, extract_column, join_types, match_rows
from sensetag.records.text.lines import NO_SPACE_SEPARATOR, Document, encode_arc
from sensetag.records.text.tokens import TokenBlock


class _ParsedBlock(NamedTuple):
    block: TokenBlock
    comments: list[tuple[int, str]]
    """The comments that may describe a document, each with its token offset."""
    problems: list[BadRowError | Omission]


def read_corpus_file(source: InputFile) -> Iterator[CorpusItem]:
    """Yield the file's words, and an error for each malformed row. Ranges (13-14) and empty nodes are not words."""
    # The current document holds this dictionary, so later comments add to its metadata.
    metadata: dict[str, str] = {}
    current_id = None
    has_tokens = False
    parsed_blocks = map_in_threads(partial(_parse_block, source.path.name), row_blocks.iter_raw_blocks(source))
    for block, comments, problems in parsed_blocks:
        yield from problems
        documents = []
        for offset, sentence_comments in groupby(comments, itemgetter(0)):
            document_id, new_metadata = parse_document_comments(comment for _, comment in sentence_comments)
            is_file_start = not has_tokens and offset == 0
            # The PUD treebanks repeat a document's `newdoc` before each of its sentences.
            is_repeated = bool(document_id) and document_id == current_id and _is_consistent(metadata, new_metadata)
            if (document_id is not None and not is_repeated) or is_file_start:
                current_id = document_id
                metadata = {}
                documents.append((offset, Document(document_id or source.path.stem, metadata)))
            metadata.update(new_metadata)
        has_tokens |= bool(np.size(block.type_indices))
        yield replace(block, documents=documents)


def _is_consistent(metadata: dict[str, str], new_metadata: dict[str, str]) -> bool:
    """Return whether `new_metadata` changes no value of `metadata`."""
    return all(metadata.get(name, value) == value for name, value in new_metadata.items())


def _parse_block(file_name: str, raw_block: RawRowBlock) -> _ParsedBlock:
    """Parse a block of whole sentences."""
    row_block = row_blocks.standardize_block(raw_block)
    table = SentenceTable(row_block, file_name)
    encoded_types = pc.dictionary_encode(table.get_word_columns(FORM, XPOS))
    type_indices = encoded_types.indices.to_numpy()
    fields = pc.split_pattern(encoded_types.dictionary, "\t")
    forms = pc.list_element(fields, 0)
    words = _convert_forms_to_words(forms)
    layout = table.compute_layout(convert_mask_to_numpy(pc.not_equal(words, forms))[type_indices])
    arcs, arc_indices = _encode_arcs(table.word_ids, table.get_word_columns(HEAD, DEPREL))
    xpos_tags = pc.dictionary_encode(extract_column(fields, 3, ("_",)))
    block = TokenBlock(
        types=_build_types(words, fields),
        type_indices=type_indices,
        sentence_starts=table.sentence_starts,
        no_space_offsets=layout.no_space_offsets,
        arcs=arcs,
        token_arcs=arc_indices,
        layout=layout.entries,
        has_exact_spacing=layout.has_exact_spacing,
        annotations=table.build_annotations(),
        annotation_offsets=table.sentence_starts,
        xpos_tags=xpos_tags.dictionary.to_pylist(),
        token_xpos_tags=xpos_tags.indices.to_numpy()[type_indices],
    )
    problems: list[BadRowError | Omission] = [
        *row_block.errors,
        Omission("in sentences with a bad row", row_block.removed_row_count),
        Omission("whose text differs from the sentence's tokens", layout.ignored_text_count, "“# text” comment"),
    ]
    return _ParsedBlock(block=block, comments=_list_document_comments(table), problems=problems)


def _list_document_comments(table: SentenceTable) -> list[tuple[int, str]]:
    """Return all the comments of the sentences that start a document or give metadata, with their token offsets."""
    comments = table.comments
    offsets = table.token_offsets[table.is_comment]
    is_selected = np.isin(offsets, offsets[match_rows(comments, DOCUMENT_COMMENT_PATTERN)])
    return list(zip(offsets[is_selected].tolist(), comments.filter(is_selected).to_pylist(), strict=True))


def _convert_forms_to_words(forms: pa.Array) -> pa.Array:
    """Apply `convert_form_to_word` to each of `forms`. One call on their concatenation tells whether any changes."""
    forms = pc.utf8_trim_whitespace(forms)
    joined_forms = pc.binary_join(pa.ListArray.from_arrays([0, len(forms)], forms), "|")[0].as_py()
    if convert_form_to_word(joined_forms) == joined_forms:
        return pc.if_else(pc.equal(forms, ""), UNSPECIFIED, forms)
    return pa.array(map(convert_form_to_word, forms.to_pylist()), pa.string())


def _build_types(words: pa.Array, fields: pa.Array) -> pa.Array:
    """Convert `fields`, which are FORM, LEMMA, UPOS and XPOS, to types. XPOS is the tag where UPOS is missing."""
    lemmas = _convert_forms_to_words(pc.list_element(fields, 1))
    is_unspecified = pc.equal(lemmas, UNSPECIFIED)
    # If no word has a lemma, the empty ones are left to the lemmatiser.
    lemmas = pc.if_else(is_unspecified, "" if pc.all(is_unspecified).as_py() else words, lemmas)
    language_specific_tags = extract_column(fields, 3, ("_",))
    tags = extract_column(fields, 2, ("_",), default=language_specific_tags)
    return join_types(words, tags, lemmas)


def _encode_arcs(word_ids: np.ndarray, arc_cells: pa.Array) -> tuple[list[str], np.ndarray]:
    """Convert `HEAD<TAB>DEPREL` to the distinct arcs, and each word's index in them.

    A word whose head is not in its sentence, as in a truncated file, has an empty arc.
    """
    encoded_cells = pc.dictionary_encode(arc_cells)
    fields = pc.split_pattern(encoded_cells.dictionary, "\t")
    head_cells = extract_column(fields, 0, ("_",), default="-1")
    head_ids = pc.cast(head_cells, pa.int64()).take(encoded_cells.indices).to_numpy()
    relations = pc.dictionary_encode(extract_column(fields, 1, ("_",))).take(encoded_cells.indices)
    relation_names = [name.replace(NO_SPACE_SEPARATOR, "\ufffd") for name in relations.dictionary.to_pylist()]

    distances = np.where(head_ids > 0, head_ids - word_ids, 0)
    sentence_numbers = np.cumsum(word_ids == 1)
    head_offsets = np.arange(len(word_ids)) + distances
    is_head_id_correct = word_ids.take(head_offsets, mode="clip") == head_ids
    is_head_in_sentence = sentence_numbers.take(head_offsets, mode="clip") == sentence_numbers
    has_head = is_head_id_correct & is_head_in_sentence & (distances != 0)
    is_parsed = has_head | (head_ids == 0)

    # One integer key combines the distance and the relation, so that each distinct arc is encoded once.
    keys = pa.array(distances * len(relation_names) + relations.indices.to_numpy(), mask=~is_parsed)
    encoded_keys = pc.dictionary_encode(keys, null_encoding="encode")
    arcs = []
    for key in encoded_keys.dictionary.to_pylist():
        if key is None:
            arcs.append("")
        else:
            distance, relation_index = divmod(key, len(relation_names))
            arcs.append(encode_arc(distance, relation_names[relation_index]))
    return arcs, encoded_keys.indices.to_numpy()

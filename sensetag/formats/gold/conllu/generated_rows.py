"""Build valid CoNLL-U rows for a sentence that has none of its own: it is from another format, or was truncated."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from sensetag.formats.common.safe_names import encode_misc_value
from sensetag.formats.corpora.conllu.columns import MISC, UNSPECIFIED, join_misc, split_misc
from sensetag.formats.corpora.conllu.sentences import NO_SPACE_AFTER, encode_spaces
from sensetag.formats.gold.token_table import SentenceRun, UposConverter
from sensetag.records.text.dependency_labels import ROOT_RELATION, UNSPECIFIED_RELATION, convert_to_universal_relation
from sensetag.records.text.layout import to_single_line
from sensetag.records.text.lines import NO_SPACE_SEPARATOR, SPACE_SEPARATOR, Dependency, Sentence, to_plain_text
from sensetag.records.text.tagsets import TagSet

_ORIGINAL_RELATION = "OriginalDeprel"
_EMPTY_DEPENDENCY_CELLS = "_\t_\t_"
_SEPARATOR = re.compile(f"[{SPACE_SEPARATOR}{NO_SPACE_SEPARATOR}]")
_OTHER_WHITESPACE = re.compile(rf"[^\S{SPACE_SEPARATOR}{NO_SPACE_SEPARATOR}]")
_MISC_BY_SEPARATOR = {SPACE_SEPARATOR: UNSPECIFIED, NO_SPACE_SEPARATOR: NO_SPACE_AFTER}
_WORD_IDS = [str(number) for number in range(1, 1001)]


class _Surface(NamedTuple):
    """The cells of a sentence that give its text."""

    text: str
    forms: list[str]
    misc_cells: list[str]
    range_row_by_index: dict[int, str]
    """Each range's row, by the index of its first word."""


def _format_tag_cells(tag: str, upos: str) -> str:
    """Return UPOS, XPOS and FEATS."""
    xpos = "" if tag == upos else "_".join(tag.split())
    return f"{upos}\t{xpos or UNSPECIFIED}\t{UNSPECIFIED}"


class RowGenerator:
    """Builds rows for sentences of `runs`.

    With `fills_deps`, DEPS repeats the tree, because a file must have it in every sentence or in none.
    """

    def __init__(self, runs: list[SentenceRun], tagsets: Sequence[TagSet], fills_deps: bool) -> None:
        distinct_tags: set[str] = set()
        for run in runs:
            for sentence in run.sentences:
                distinct_tags.update(sentence.tags.split(SPACE_SEPARATOR))
        tags = sorted(distinct_tags)
        upos_tags = UposConverter(runs, tagsets).convert_tags(tags)
        self._cells_by_tag = {tag: _format_tag_cells(tag, upos) for tag, upos in zip(tags, upos_tags, strict=True)}
        self._fills_deps = fills_deps

    def generate_block(self, sentence: Sentence) -> str:
        """Return the `# text` comment and the rows of `sentence`, with no final newline."""
        surface = _build_simple_surface(sentence) or _build_written_surface(sentence)
        word_count = len(surface.forms)
        word_ids = _WORD_IDS if word_count <= len(_WORD_IDS) else map(str, range(1, word_count + 1))
        lemmas = sentence.lemmas.split(SPACE_SEPARATOR)
        if "" in lemmas or _OTHER_WHITESPACE.search(sentence.lemmas):
            lemmas = list(map(_clean_cell, lemmas))
        tag_cells = map(self._cells_by_tag.__getitem__, sentence.tags.split(SPACE_SEPARATOR))
        dependency_cells = [_EMPTY_DEPENDENCY_CELLS] * word_count
        if sentence.syntax:
            dependency_cells = self._format_dependencies(sentence, surface.misc_cells)
        cells = zip(word_ids, surface.forms, lemmas, tag_cells, dependency_cells, surface.misc_cells, strict=False)
        rows = list(map("\t".join, cells))
        for index, range_row in surface.range_row_by_index.items():
            rows[index] = f"{range_row}\n{rows[index]}"
        return "\n".join([f"# text = {surface.text}", *rows])

    def _format_dependencies(self, sentence: Sentence, misc_cells: list[str]) -> list[str]:
        """Return each word's HEAD, DEPREL and DEPS. A label that is not UD's is added to `misc_cells`."""
        dependencies = sentence.list_dependencies()
        cells = []
        for index, (head, dependency) in enumerate(zip(_build_tree(dependencies), dependencies, strict=True)):
            relation = convert_to_universal_relation(dependency.relation)
            if head == 0:
                relation = ROOT_RELATION
            elif head != dependency.head or relation == ROOT_RELATION:
                relation = UNSPECIFIED_RELATION
            if dependency.relation not in ("", UNSPECIFIED, relation):
                original_relation = f"{_ORIGINAL_RELATION}={encode_misc_value(dependency.relation)}"
                misc_cells[index] = join_misc([original_relation, *split_misc(misc_cells[index])])
            deps = f"{head}:{relation}" if self._fills_deps else UNSPECIFIED
            cells.append(f"{head}\t{relation}\t{deps}")
        return cells


def _build_tree(dependencies: Sequence[Dependency]) -> list[int]:
    """Return each word's head, such that they form one tree. A word that is not under the root is attached to it."""
    heads = [dependency.head for dependency in dependencies]
    root_candidates = [word_id for head in (0, None) for word_id, other in enumerate(heads, 1) if other == head]
    root_id = root_candidates[0] if root_candidates else 1
    tree = [head or root_id for head in heads]
    tree[root_id - 1] = 0
    attached_ids = {0, root_id}
    for word_id in range(1, len(tree) + 1):
        path = set()
        ancestor_id = word_id
        while ancestor_id not in attached_ids:
            if ancestor_id in path:
                tree[ancestor_id - 1] = root_id
                break
            path.add(ancestor_id)
            ancestor_id = tree[ancestor_id - 1]
        attached_ids |= path
    return tree


def _clean_cell(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split())) or UNSPECIFIED


def _build_simple_surface(sentence: Sentence) -> _Surface | None:
    """Return the surface of a sentence whose stored words are valid forms and give its text, and otherwise None."""
    words = sentence.words
    text = to_plain_text(words)
    forms = words.replace(NO_SPACE_SEPARATOR, SPACE_SEPARATOR).split(SPACE_SEPARATOR)
    if sentence.layout or "" in forms or _OTHER_WHITESPACE.search(words) or not unicodedata.is_normalized("NFC", text):
        return None
    misc_cells = [*map(_MISC_BY_SEPARATOR.__getitem__, _SEPARATOR.findall(words)), UNSPECIFIED]
    return _Surface(text, forms, misc_cells, {})


def _build_written_surface(sentence: Sentence) -> _Surface:
    """Return the surface of any sentence. What `# text` cannot hold, such as a line break, is only in MISC."""
    pieces, contractions, separator = sentence.split_into_pieces()
    pieces[-1] += separator
    stop_by_start = dict(contractions)
    forms = list(map(_clean_cell, _SEPARATOR.split(sentence.words)))
    misc_cells = [UNSPECIFIED] * len(forms)
    range_row_by_index = {}
    text = ""
    start = 0
    while start < len(forms):
        stop = stop_by_start.get(start, start + 1)
        form = _clean_cell(pieces[2 * start + 1])
        gap = pieces[2 * stop]
        next_form = _clean_cell(pieces[2 * stop + 1]) if stop < len(forms) else ""
        text_gap = _convert_gap(gap, form, next_form)
        attributes = _list_spacing_attributes("" if start else pieces[0], gap, text_gap)
        if stop - start > 1:
            form = "".join(form.split())
            cells = [f"{start + 1}-{stop}", form, *[UNSPECIFIED] * (MISC - 2), join_misc(attributes)]
            range_row_by_index[start] = "\t".join(cells)
        else:
            forms[start] = form
            misc_cells[start] = join_misc(attributes)
        text += form + text_gap
        start = stop
    return _Surface(text.rstrip(), forms, misc_cells, range_row_by_index)


def _convert_gap(gap: str, form: str, next_form: str) -> str:
    """Return the white space that `# text` has in place of `gap`."""
    if gap.isspace() and to_single_line(gap) == gap:
        return unicodedata.normalize("NFC", gap)
    # Without a space, a form that starts with a combining mark would compose with the one before it.
    needs_space = any(map(str.isspace, gap)) or not unicodedata.is_normalized("NFC", form + next_form)
    return " " if needs_space else ""


def _list_spacing_attributes(prefix: str, gap: str, text_gap: str) -> list[str]:
    attributes = [] if text_gap else [NO_SPACE_AFTER]
    if gap not in ("", " "):
        attributes.append(f"SpacesAfter={encode_spaces(gap)}")
    if prefix:
        attributes.append(f"SpacesBefore={encode_spaces(prefix)}")
    return attributes

"""Read a Senseval lexical sample. Few such files are well-formed XML, so they are parsed with regular expressions."""

import re
from dataclasses import replace
from html.entities import html5
from itertools import accumulate, pairwise

from sensetag.errors import InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.safe_names import decode_name, decode_sense_id
from sensetag.formats.common.xml_text import parse_xml_attributes, unescape_xml
from sensetag.formats.corpora.block_builder import collapse_markup_whitespace
from sensetag.language.rules import Language
from sensetag.records.lexicon import build_lemma_name, parse_word_class, split_lemma
from sensetag.records.tags import ImportedLabel, ImportedLines
from sensetag.records.text.lines import Document, Line, infer_spacing
from sensetag.records.text.passages import build_sentence
from sensetag.records.text.running_text import build_line_from_spans, build_line_from_text

SENSETAG_MARKER = '<?sensetag docsrc="line id"?>'
"""Marks a file that sensetag exported. In it, `docsrc` is the line id, `topic` the document, and spacing is exact."""

_MARKER_SEARCH_CHARACTERS = 200
_DETECTION_LINES = 400
_ATTRIBUTES_PATTERN = r"""((?:"[^"<]*"|'[^'<]*'|[^<>])*+)>"""
_LEXELT_OR_INSTANCE_TAG = re.compile(rf"<(lexelt|instance)\b{_ATTRIBUTES_PATTERN}")
_CORPUS_TAG = re.compile(rf"<corpus\b{_ATTRIBUTES_PATTERN}")
_ANSWER_TAG = re.compile(rf"<answer\b{_ATTRIBUTES_PATTERN}")
_WORD_ELEMENT = re.compile(rf"<wf\b{_ATTRIBUTES_PATTERN}([^<]*)</wf>")
_HEAD_TAG = re.compile(r"<head\b[^<>]*>")
_KEYWORD_TAG = re.compile(r"</?(?:head|sat)\b[^<>]*>")
_ANY_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_ENCODING_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""")
_ENTITY = re.compile(r"&(#?\w+);|&frac\d\d|&deg\b")
_BNC_ENTITIES = {"bquo": "“", "equo": "”", "rehy": "-", "ins": "″", "ft": "′"}
_BNC_MARKUP = re.compile(
    r"\[/?(p|hi|head|pb|ptr|div\d?|caption|item|list|label|quote|u|l|poem|sp|spkr|corr|sic|loc|shift|note|bibl|align)\]"
)


def is_senseval_sample(source: InputFile) -> bool:
    """Return whether the start of `source` has a `<lexelt>` and an `<instance>`."""
    head_text = "\n".join(source.head_lines[:_DETECTION_LINES])
    return "<lexelt" in head_text and "<instance" in head_text


def read_senseval_sample(source: InputFile, context: ReadContext) -> ImportedLines:
    """Return a line for each instance, and a label for each instance that has answers."""
    text = _apply_declared_encoding(source).read_decoded_text()
    is_sensetag_export = SENSETAG_MARKER in text[:_MARKER_SEARCH_CHARACTERS]

    def build_input_error(problem: str, offset: int) -> InputError:
        line_number = text.count("\n", 0, offset) + 1
        return InputError(source.name, f"{problem}. Correct it, or get a fresh copy.", line_number)

    corpus_tag = _CORPUS_TAG.search(text)
    language = context.get_language(parse_xml_attributes(corpus_tag[1]).get("lang", "") if corpus_tag else "")
    imported = ImportedLines(has_export_layout=is_sensetag_export)
    lemma = ""
    start_tags = list(_LEXELT_OR_INSTANCE_TAG.finditer(text))
    boundaries = [start_tag.start() for start_tag in start_tags] + [len(text)]
    for start_tag, (start, stop) in zip(start_tags, pairwise(boundaries), strict=True):
        element_name, attribute_text = start_tag.groups()
        attributes = parse_xml_attributes(attribute_text)
        if element_name == "lexelt":
            lemma = _parse_lexelt_lemma(attributes, language)
            continue

        answer_markup, _, remainder = text[start_tag.end() : stop].partition("<context>")
        context_markup, end_tag, _ = remainder.partition("</context>")
        instance_id = attributes.get("id")
        if not lemma or not end_tag or not instance_id:
            problem = "an instance needs an id, a complete <context>, and an enclosing <lexelt> with an item"
            raise build_input_error(problem, start)

        line_id = instance_id
        if is_sensetag_export and attributes.get("docsrc"):
            line_id = attributes["docsrc"]
        document = Document(id=_parse_document_id(attributes, is_sensetag_export), metadata={})
        line = _build_line(line_id, lemma, document, context_markup, is_sensetag_export)
        if line is None:
            raise build_input_error(f"the instance {instance_id} has no word between <head> and </head>", start)

        imported.aliases[instance_id] = line_id
        imported.lines.append(line)
        if senses := _parse_answer_senses(lemma, answer_markup):
            imported.labels.append(ImportedLabel(line_id=line_id, annotator="", senses=senses, has_exact_ids=True))
    return imported


def _apply_declared_encoding(source: InputFile) -> InputFile:
    """Use the XML declaration's encoding if the user specified none and the head of the file is ASCII.

    Senseval-2's own file declares Latin-1, and its first accented character is far past the head.
    """
    if source.explicit_encoding or not source.head_bytes.isascii():
        return source
    if declaration := _ENCODING_DECLARATION.match(source.head_bytes):
        return replace(source, explicit_encoding=declaration[1].decode())
    return source


def _parse_lexelt_lemma(attributes: dict[str, str], language: Language) -> str:
    """Return the lemma for an item such as `art.n`, NLTK's `hard-a`, or a bare word with a `pos` attribute."""
    item = decode_name(attributes.get("item", ""))
    dotted_item = re.sub(r"-([nvar])$", r".\1", item)
    headword, word_class = split_lemma(build_lemma_name(dotted_item, language=language))
    if not word_class:
        word_class = parse_word_class(attributes.get("pos", "")) or ""
    return build_lemma_name(headword, word_class)


def _parse_document_id(attributes: dict[str, str], is_sensetag_export: bool) -> str:
    """Return an instance's document id, or an empty string if it has none."""
    if is_sensetag_export:
        return attributes.get("topic", "")
    # In Senseval-2, docsrc is a text id and a sentence number. In Senseval-3, it only names the corpus.
    document_source = attributes.get("docsrc", "")
    if "_" not in document_source:
        return ""
    return re.sub(r"_\d+$", "", document_source)


def _parse_answer_senses(lemma: str, markup: str) -> tuple[str, ...]:
    """Return the distinct sense ids of the `<answer>` tags in `markup`."""
    sense_ids = []
    for attribute_text in _ANSWER_TAG.findall(markup):
        if encoded_id := parse_xml_attributes(attribute_text).get("senseid"):
            sense_ids.append(decode_sense_id(lemma, encoded_id))
    return tuple(dict.fromkeys(sense_ids))


def _build_line(line_id: str, lemma: str, document: Document, context: str, is_sensetag_export: bool) -> Line | None:
    """Build a line whose keyword is the first `<head>`, or return None.

    Satellites stay in the context, unless sensetag wrote them.
    """
    head_tag = _HEAD_TAG.search(context)
    if head_tag is None:
        return None
    left = context[: head_tag.start()]
    keyword, end_tag, right = context[head_tag.end() :].partition("</head>")
    if not end_tag or not _strip_markup(keyword).strip():
        return None
    if _WORD_ELEMENT.search(keyword):
        return _build_pos_tagged_line(line_id, lemma, document, left, keyword, right)

    if is_sensetag_export:
        return _build_exported_line(line_id, lemma, document, context)

    # The layout of these files is not the source's: they have a line per sentence, and spaces around punctuation.
    left, keyword, right = [
        collapse_markup_whitespace(_strip_markup(_BNC_MARKUP.sub(" ", markup))) for markup in (left, keyword, right)
    ]
    line = build_line_from_text(line_id, lemma, document, (left, keyword, right))
    [sentence] = line.sentences
    spaced_sentence = sentence._replace(words=infer_spacing(sentence.words))
    return replace(line, sentences=(spaced_sentence,))


def _build_exported_line(line_id: str, lemma: str, document: Document, context: str) -> Line:
    """Build a line from the exact text of an export, whose keyword is its `<head>` and its satellites."""
    markup = context.removeprefix("\n").removesuffix("\n")
    texts = [_strip_markup(part) for part in _KEYWORD_TAG.split(markup)]
    offsets = list(accumulate(map(len, texts)))
    spans = [(start, stop) for start, stop in zip(offsets[::2], offsets[1::2], strict=False) if start < stop]
    return build_line_from_spans(line_id, lemma, document, "".join(texts), spans or [(0, offsets[-1])])


def _build_pos_tagged_line(line_id: str, lemma: str, document: Document, left: str, keyword: str, right: str) -> Line:
    """Build a line from markup that has each word in a `<wf>` element, as NLTK's copy does."""
    left_tokens = _WORD_ELEMENT.findall(left)
    keyword_tokens = _WORD_ELEMENT.findall(keyword)
    words = []
    tags = []
    for attribute_text, word_markup in left_tokens + keyword_tokens + _WORD_ELEMENT.findall(right):
        word = " ".join(_strip_markup(word_markup).split())
        words.append(word or "_")
        tag = parse_xml_attributes(attribute_text).get("pos", "")
        tags.append("".join(tag.split()))

    start = len(left_tokens)
    lemmas = [""] * len(words)
    if len(keyword_tokens) == 1:
        lemmas[start] = split_lemma(lemma)[0]
    sentence = build_sentence(words, tags, lemmas)
    stop = start + len(keyword_tokens)
    return Line(id=line_id, lemma=lemma, document=document, sentences=(sentence,), start=start, stop=stop)


def _strip_markup(markup: str) -> str:
    """Remove the tags from `markup`, and decode its entities."""
    return _ENTITY.sub(_decode_entity, _ANY_TAG.sub("", markup))


def _decode_entity(match: re.Match[str]) -> str:
    """Decode a BNC, HTML or numeric entity. An unknown one becomes `[name]`, as in the task's DTD."""
    name = match[1] or match[0].removeprefix("&")
    if name in _BNC_ENTITIES:
        return _BNC_ENTITIES[name]
    if name.startswith("#") or f"{name};" in html5:
        return unescape_xml(f"&{name};")
    return f"[{name}]"

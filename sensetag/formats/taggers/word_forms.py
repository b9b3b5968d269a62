"""Split text into words and sentences with no tagger or data. The indexer uses each word's lower case as its lemma."""

from collections.abc import Iterator, Sequence

from sensetag.formats.corpora.block_builder import TokenBlockBuilder
from sensetag.language.rules import Language
from sensetag.records.text.reader_options import Paragraph
from sensetag.records.text.tokens import TokenBlock


def tokenize_paragraphs(language: Language, paragraphs: Sequence[Paragraph]) -> Iterator[TokenBlock]:
    """Yield one block with the untagged tokens of `paragraphs`."""
    builder = TokenBlockBuilder()
    for paragraph in paragraphs:
        builder.start_sentence(paragraph.document)
        sentence_starts = {start for start, _ in language.split_sentences(paragraph.text)}
        previous_stop = None
        for start, stop in language.split_words(paragraph.text):
            if start in sentence_starts and previous_stop is not None:
                builder.start_sentence()
            builder.add_token(paragraph.text[start:stop], "", "", start == previous_stop)
            previous_stop = stop
    yield builder.build_block()

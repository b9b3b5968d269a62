"""Build lines from a whole document in which some tokens are sense-tagged."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from sensetag.records.text.layout import WrittenToken, compute_token_layout, encode_layout, join_words
from sensetag.records.text.lines import SPACE_SEPARATOR, Document, Line, Sentence, compute_passage_range, infer_spacing


def build_sentence(words: Sequence[str], tags: Sequence[str], lemmas: Sequence[str]) -> Sentence:
    """Build a sentence from tokens whose spacing is unknown. An empty lemma defaults to the word in lower case."""
    complete_lemmas = [lemma or word.lower() for word, lemma in zip(words, lemmas, strict=True)]
    return Sentence(
        words=infer_spacing(SPACE_SEPARATOR.join(words)),
        tags=SPACE_SEPARATOR.join(tags),
        lemmas=SPACE_SEPARATOR.join(complete_lemmas),
    )


def build_written_sentence(text: str, tokens: Sequence[WrittenToken], separator: str = " ") -> Sentence:
    """Build the sentence that is written as `text`, and is followed by `separator`. `tokens` must not be empty."""
    token_layout = compute_token_layout(text, tokens, separator)
    return Sentence(
        words=join_words([token.word for token in tokens], token_layout.no_space_indices),
        tags=SPACE_SEPARATOR.join([token.tag for token in tokens]),
        lemmas=SPACE_SEPARATOR.join([token.lemma or token.word.lower() for token in tokens]),
        layout=encode_layout(token_layout.entries),
    )


class DocumentText:
    """The sentences of one document, indexed by token offset."""

    def __init__(self, document: Document, sentences: Sequence[Sentence]) -> None:
        self._document = document
        self._sentences = sentences
        self._sentence_starts = [0, *accumulate(sentence.length for sentence in sentences)]

    def build_line(self, line_id: str, lemma: str, token_index: int, token_count: int = 1) -> Line:
        """Build the line whose keyword is the `token_count` tokens at `token_index` in the document."""
        sentence_index = bisect_right(self._sentence_starts, token_index) - 1
        start_sentence, stop_sentence = compute_passage_range(self._sentence_starts, sentence_index)
        passage_start = self._sentence_starts[start_sentence]
        passage_stop = self._sentence_starts[stop_sentence]
        keyword_stop = min(token_index + token_count, passage_stop)
        return Line(
            id=line_id,
            lemma=lemma,
            document=self._document,
            sentences=tuple(self._sentences[start_sentence:stop_sentence]),
            start=token_index - passage_start,
            stop=keyword_stop - passage_start,
            offset=passage_start,
        )

"""Tag, lemmatize and parse text in any language with a spaCy pipeline."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.metadata import entry_points
from typing import TYPE_CHECKING

from sensetag.errors import SensetagError
from sensetag.files.installation import format_missing_extra_message
from sensetag.formats.corpora.block_builder import TokenBlockBuilder, normalize_text
from sensetag.records.text.lines import encode_arc
from sensetag.records.text.reader_options import Paragraph
from sensetag.records.text.tokens import TokenBlock

if TYPE_CHECKING:
    from spacy.language import Language

_SENTENCE_SPLITTING_COMPONENTS = {"parser", "senter", "sentencizer"}
_BATCH_PARAGRAPHS = 32


def list_spacy_pipelines() -> list[str]:
    """Return the installed pipelines' names, such as `de_core_news_sm`, without the slow import of spaCy."""
    return sorted(entry_points(group="spacy_models").names)


def tag_with_spacy(pipeline_name: str, paragraphs: Sequence[Paragraph]) -> Iterator[TokenBlock]:
    """Yield one block with the tokens of `paragraphs`. Raise `SensetagError` if the pipeline cannot be loaded."""
    builder = TokenBlockBuilder()
    texts = (paragraph.text for paragraph in paragraphs)
    parsed_texts = _load_pipeline(pipeline_name).pipe(texts, batch_size=_BATCH_PARAGRAPHS)
    for paragraph, parsed_text in zip(paragraphs, parsed_texts, strict=True):
        builder.start_sentence(paragraph.document)
        no_space_before = False
        for token in parsed_text:
            if token.is_sent_start:
                builder.start_sentence()
            # Some pipelines give every punctuation mark the same lemma, such as "--".
            lemma = token.text if token.is_punct else normalize_text(token.lemma_)
            builder.add_token(token.text, token.pos_ or token.tag_, lemma, no_space_before)
            relation = token.dep_.replace("ROOT", "root")
            arc = encode_arc(token.head.i - token.i, relation) if relation else ""
            builder.arcs.append(arc)
            no_space_before = not token.whitespace_
    yield builder.build_block()


@lru_cache(1)
def _load_pipeline(name: str) -> Language:
    try:
        import spacy
    except ImportError:
        problem = format_missing_extra_message(f"The tagger {name!r}", "spacy")
        raise SensetagError(f"{problem} The other taggers are nltk and none.") from None
    try:
        pipeline = spacy.load(name, exclude=["ner"])
    except (OSError, ValueError, ImportError) as error:
        raise SensetagError(
            f"spaCy cannot load {name!r}. Install the pipeline (`python -m spacy download NAME`), "
            "or specify its directory."
        ) from error
    if _SENTENCE_SPLITTING_COMPONENTS.isdisjoint(pipeline.pipe_names):
        pipeline.add_pipe("sentencizer")
    return pipeline

"""JSON objects for corpus previews and collocates."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sensetag.corpus.records import Collocate, PreviewTag, PreviewToken


def serialize_collocate(collocate: Collocate) -> dict[str, Any]:
    """Return the JSON object for one collocate."""
    return {
        "lemma": collocate.lemma,
        "count": collocate.count,
        "frequency": collocate.frequency,
        "log_dice": collocate.log_dice,
    }


def serialize_preview_token(token: PreviewToken) -> dict[str, Any]:
    """Return the JSON object for one token of a corpus preview."""
    return {"word": token.word, "tag": token.tag, "class": token.word_class, "lemma": token.lemma}


def serialize_preview_tag(tag: PreviewTag) -> dict[str, Any]:
    """Return the JSON object for one part-of-speech tag of a corpus preview."""
    return {"tag": tag.tag, "tokens": tag.tokens, "class": tag.word_class, "examples": tag.examples}

"""Small concordances, invented for the tests of the learning methods."""

import random

from sensetag.records.text.lines import Document, Line, Sentence
from sensetag.records.text.running_text import build_line_from_text

TOPIC_WORDS_BY_SENSE = {
    "s1": ("loan", "money", "deposit", "cashier", "savings", "mortgage", "credit", "account"),
    "s2": ("river", "muddy", "reeds", "fishing", "water", "willow", "stream", "otter"),
}
FILLER_WORDS = ("the", "a", "of", "and", "was", "to", "it", "then")


def make_line(text: str, lemma: str = "bank.n", document: str = "") -> Line:
    """An untagged line from `left [keyword] right`."""
    left, keyword, right = text.replace("]", "[").split("[")
    return build_line_from_text(text, lemma, Document(document, {}), (left, keyword, right))


def make_tagged_line(text: str, keyword: int, lemma: str = "bank.n") -> Line:
    """A line from `word/TAG word/TAG`, whose lemmas are its words."""
    words, tags = ("\t".join(part) for part in zip(*(token.split("/") for token in text.split()), strict=True))
    return Line(text, lemma, Document("", {}), (Sentence(words, tags, words.lower()),), keyword, keyword + 1)


def generate_bank_lines(size: int, seed: int = 0) -> tuple[list[Line], list[str]]:
    """Lines about money and about rivers, and the sense of each."""
    rng = random.Random(seed)
    senses = rng.choices(list(TOPIC_WORDS_BY_SENSE), (2, 1), k=size)

    def generate_context(sense: str) -> str:
        words = rng.sample(TOPIC_WORDS_BY_SENSE[sense], 2) + rng.choices(FILLER_WORDS, k=7)
        return " ".join(rng.sample(words, len(words)))

    return [make_line(f"{generate_context(sense)} [bank] {generate_context(sense)} .") for sense in senses], senses

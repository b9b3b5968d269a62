"""A small corpus of one-letter words with random dependency arcs, for comparing the matcher with `re`.

For `re`, each token is a distinct character, and a token condition is the class of the characters that satisfy it.
"""

import random
from typing import NamedTuple

_FIRST_CODE_POINT = 0x4E00


class Token(NamedTuple):
    """A token of the corpus. `token_id` and `head_id` count from 1 in the sentence; the root's `head_id` is 0."""

    sentence_index: int
    token_id: int
    word: str
    head_id: int
    relation: str

    @property
    def head_word(self):
        if not self.head_id:
            return None
        return SENTENCES[self.sentence_index][self.head_id - 1]

    def has_dependent(self, relation, words):
        """Return whether one of `words` depends on this token by `relation`."""
        for token in TOKENS:
            is_dependent = token.sentence_index == self.sentence_index and token.head_id == self.token_id
            if is_dependent and token.relation == relation and token.word in words:
                return True
        return False


class Pattern(NamedTuple):
    """A CQL pattern, and the equivalent regular expression over `SENTENCE_TEXTS`."""

    cql: str
    regex: str


def generate_sentence(generator):
    """Return a sentence as a string, in which each letter is a word."""
    length = generator.randint(1, 9)
    return "".join(generator.choices("abcd", weights=[5, 3, 2, 1], k=length))


def generate_tokens(sentences, generator):
    """Return the tokens of `sentences`, each with a random head and relation."""
    tokens = []
    for sentence_index, sentence in enumerate(sentences):
        for token_id, word in enumerate(sentence, 1):
            possible_head_ids = [head_id for head_id in range(len(sentence) + 1) if head_id != token_id]
            token = Token(
                sentence_index=sentence_index,
                token_id=token_id,
                word=word,
                head_id=generator.choice(possible_head_ids),
                relation=generator.choice(["obj", "obl", "obl:x"]),
            )
            tokens.append(token)
    return tokens


_generator = random.Random(1)
SENTENCES = [generate_sentence(_generator) for _ in range(14)]
TOKENS = generate_tokens(SENTENCES, _generator)


def format_conllu():
    """Return the corpus in CoNLL-U format."""
    rows = []
    for token in TOKENS:
        if token.token_id == 1:
            rows.append("\n")
        word = token.word
        rows.append(f"{token.token_id}\t{word}\t{word}\tNOUN\t_\t_\t{token.head_id}\t{token.relation}\t_\t_\n")
    return "".join(rows)


def encode_sentences():
    """Return each sentence as a string of its tokens' distinct characters."""
    texts = [""] * len(SENTENCES)
    for position, token in enumerate(TOKENS):
        texts[token.sentence_index] += chr(_FIRST_CODE_POINT + position)
    return texts


def build_token_pattern(cql, predicate):
    """Pair `cql` with the character class of the tokens that satisfy `predicate`."""
    characters = [chr(_FIRST_CODE_POINT + position) for position, token in enumerate(TOKENS) if predicate(token)]
    # The hyphen, which no token has, keeps the class valid when it is otherwise empty.
    return Pattern(cql=cql, regex=f"[-{''.join(characters)}]")


SENTENCE_TEXTS = encode_sentences()
WORD_A = build_token_pattern('"a"', lambda token: token.word == "a")
WORD_B = build_token_pattern('"B"%c', lambda token: token.word == "b")
WORD_C = build_token_pattern('"c"', lambda token: token.word == "c")
TOKEN_PATTERNS = [
    WORD_A,
    WORD_B,
    Pattern(cql="[]", regex="."),
    build_token_pattern('[word!="a"]', lambda token: token.word != "a"),
    build_token_pattern('[lemma="c" | entry="d.n"]', lambda token: token.word in "cd"),
    build_token_pattern('[word="[a-c]" & !(lemma="b")]', lambda token: token.word in "ac"),
    build_token_pattern('[deprel="obl.*"]', lambda token: token.relation != "obj"),
    build_token_pattern(
        '[word="a" & head_lemma="a|b"]', lambda token: token.word == "a" and token.head_word in ("a", "b")
    ),
    build_token_pattern(
        '[head_word!="a" & deprel!="obl"]', lambda token: token.head_word != "a" and token.relation != "obl"
    ),
    build_token_pattern('[word="d" | !head_pos="NOUN"]', lambda token: token.word == "d" or not token.head_id),
    build_token_pattern(
        '[dep_obj="a|c" | dep_obl:x="B"%c]',
        lambda token: token.has_dependent("obj", "ac") or token.has_dependent("obl:x", "b"),
    ),
]

"""Phrase senses: senses of a phrasal verb or an idiom that are listed in the entry of one of its words.

A phrase sense's id names its phrase. It is the WordNet sense key, or else `PHRASE@ID`, as in `pick_up.v@2`.
"""

from sensetag.records.lexicon import SENSE_KEY_PATTERN, SENSE_KEY_WORD_CLASSES, Sense, split_lemma

_ID_SEPARATOR = "@"
_SOURCE = "added"


def format_phrase(phrase: str) -> str:
    """Return the words of the lemma `phrase`: `pick_up.v` gives `pick up`."""
    headword, _ = split_lemma(phrase)
    return headword.replace("_", " ")


def build_phrase_sense(phrase: str, sense: Sense) -> Sense:
    """Return `sense` of the lemma `phrase` in the form that another lemma's entry holds."""
    is_sense_key = SENSE_KEY_PATTERN.fullmatch(sense.id) is not None
    words = format_phrase(phrase)
    return Sense(
        id=sense.id if is_sense_key else f"{phrase}{_ID_SEPARATOR}{sense.id}",
        gloss=f"{words}: {sense.gloss or sense.label}",
        examples=sense.examples,
        synonyms=(words,),
        source=_SOURCE,
    )


def get_sense_phrase(sense: Sense) -> str:
    """Return the lemma of the phrase that `sense` belongs to, or the empty string if it is an ordinary sense."""
    if sense.source != _SOURCE:
        return ""
    if key_match := SENSE_KEY_PATTERN.fullmatch(sense.id):
        return f"{key_match['headword']}.{SENSE_KEY_WORD_CLASSES[key_match['synset_type']]}"
    phrase, separator, _ = sense.id.partition(_ID_SEPARATOR)
    return phrase if separator else ""

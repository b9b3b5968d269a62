"""Choose a project's language. An index records `en` unless the user named another, so that value proves nothing."""

from collections import Counter
from collections.abc import Iterable, Mapping

from sensetag.language.rules import get_language
from sensetag.language.scripts import LATIN_SCRIPT, find_main_script
from sensetag.language.tags import ENGLISH_TAG, UNDETERMINED_TAG, normalize_language_tag

DEFAULT_LANGUAGE = ENGLISH_TAG

FUNCTION_WORDS = {
    "en": "the of and to in is that it was for with he you this are be",
    "cs": "a se v na je že to s z do o ve jako pro ale jsem jsou který",
    "da": "og i at det er en til af på for med den ikke der som har jeg",
    "de": "der die und in den von zu das mit sich des auf ist nicht ein eine",
    "es": "de la que el en y a los del se las por un con una es",
    "fi": "ja on ei että se oli hän mutta ovat kun myös tai ole niin joka kuin",
    "fr": "de la le et les des en un du une est que dans qui pour au il à",
    "hr": "i je u se na da za su od s a koji će ne iz što kao bi",
    "it": "di e il la che in a per un è del non della con una le",
    "nl": "de van het een en in is dat op te zijn met voor niet die ik",
    "no": "og i det er på som en til av for å med at ikke har jeg",
    "pl": "w i się na z nie do to że jest o jak a od po przez",
    "pt": "de a o que e do da em um para é com não uma os no",
    "ru": "и в не на что с я он как по это к но из а его",
    "sk": "a sa v na je že to s z do o aj ako pre ale som sú ktorý",
    "sl": "je in v da na se za so ki pa z ne tudi bi to s bo",
    "sv": "och i att det som en på är av för med till den har inte jag",
    "tr": "ve bir bu da de için ile çok olarak daha gibi en ne ama o kadar",
    "uk": "і в у не на що з я він як до це та але а його",
}
"""The most frequent words of each language that can be recognised, separated by spaces."""

_METADATA_FIELDS = frozenset(("language", "lang", "xml:lang"))
_MIN_FUNCTION_WORD_PROPORTION = 0.1
_MIN_DISTINCT_FUNCTION_WORDS = 3
_MIN_LEAD_FACTOR = 1.15
"""The factor by which a language's word count must exceed that of every other language."""
_MIN_TOKENS_TO_EXCLUDE_ENGLISH = 1000
_MAX_FOREIGN_ENGLISH_PROPORTION = 0.05


def find_declared_language(metadata_rows: Iterable[Mapping[str, str]]) -> str:
    """Return the language tag that most of the documents declare, or "" if most declare none."""
    tag_counts: Counter[str] = Counter()
    for metadata in metadata_rows:
        values = (value for field, value in metadata.items() if field.casefold() in _METADATA_FIELDS)
        language_tag, _, _ = next(values, "").strip().partition("|")
        tag_counts[normalize_language_tag(language_tag)] += 1
    return max(tag_counts, key=tag_counts.__getitem__, default="")


def detect_text_language(word_counts: Mapping[str, int], token_count: int) -> str:
    """Return the language of a corpus of `token_count` tokens, from the counts of its lower-case words.

    Return `UNDETERMINED_TAG` for text that is only known not to be English, and "" if nothing is known.
    """
    counts_by_language = {
        language: [word_counts[word] for word in words.split() if word in word_counts]
        for language, words in FUNCTION_WORDS.items()
    }
    totals = Counter({language: sum(counts) for language, counts in counts_by_language.items()})
    (language, total), (_, runner_up_total) = totals.most_common(2)
    has_evidence = len(counts_by_language[language]) >= _MIN_DISTINCT_FUNCTION_WORDS
    if has_evidence and total >= max(_MIN_FUNCTION_WORD_PROPORTION * token_count, _MIN_LEAD_FACTOR * runner_up_total):
        return language
    has_few_english_words = totals[DEFAULT_LANGUAGE] < _MAX_FOREIGN_ENGLISH_PROPORTION * token_count
    if token_count >= _MIN_TOKENS_TO_EXCLUDE_ENGLISH and has_few_english_words:
        return UNDETERMINED_TAG
    return ""


def detect_sample_language(words: list[str]) -> str:
    """Return `detect_text_language` for a corpus's first `words`. Text that is not in Latin script is not English."""
    if language := detect_text_language(Counter(map(str.lower, words)), len(words)):
        return language
    return "" if find_main_script(words) in (LATIN_SCRIPT, "") else UNDETERMINED_TAG


def select_language(declared_language: str, text_language: str, dictionary_language: str) -> str:
    """Return the language of a project whose index has `DEFAULT_LANGUAGE`. An argument is "" if it is unknown."""
    if text_language == DEFAULT_LANGUAGE:
        return DEFAULT_LANGUAGE
    if dictionary_language == DEFAULT_LANGUAGE and text_language not in ("", UNDETERMINED_TAG):
        # The user may tag text in another language with English senses.
        dictionary_language = ""
    is_text_known = text_language not in ("", UNDETERMINED_TAG)
    if is_text_known and get_language(dictionary_language).script != get_language(text_language).script:
        dictionary_language = ""
    return declared_language or dictionary_language or text_language or DEFAULT_LANGUAGE

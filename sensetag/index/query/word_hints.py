"""Explain a pattern that has no hits because it writes a word as no single token of the corpus is written."""

from dataclasses import replace

from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.cql.syntax_tree import AttributeCondition, CqlQuery, iter_query_conditions
from sensetag.index.query.plain_search import MAX_SEARCH_CHARACTERS, find_plain_hits
from sensetag.index.query.type_sets import ConditionEvaluator
from sensetag.progress import Progress
from sensetag.records.formatting import format_count

_LEMMA_ATTRIBUTES = ("lemma", "lemma_lc")
_WORD_ATTRIBUTES = ("word", "lc", *_LEMMA_ATTRIBUTES)


def find_word_hint(
    query: CqlQuery, index: CorpusIndex, evaluator: ConditionEvaluator, progress: Progress
) -> str | None:
    """Return a message on the first word or lemma of `query` that no token has, if the corpus has it in another way."""
    for condition in iter_query_conditions(query):
        if not isinstance(condition, AttributeCondition) or condition.attribute not in _WORD_ATTRIBUTES:
            continue
        if not evaluator.get_type_mask(condition).any():
            return _explain_missing_word(condition, index, evaluator, progress)
    return None


def _explain_missing_word(
    condition: AttributeCondition, index: CorpusIndex, evaluator: ConditionEvaluator, progress: Progress
) -> str | None:
    word = condition.literal
    if not word or len(word) > MAX_SEARCH_CHARACTERS:
        return None
    problem = f"No token has the {condition.attribute} “{word}”."
    if word.endswith("$") and evaluator.get_type_mask(replace(condition, regex=condition.regex[:-2])).any():
        return f'{problem} A string always matches a whole token, so write "{word[:-1]}" without the $.'
    is_lemma = condition.attribute in _LEMMA_ATTRIBUTES
    if is_lemma and index.tagset_name and evaluator.get_type_mask(replace(condition, attribute="lempos")).any():
        return f'{problem} With its class suffix, write lempos="{word}".'
    if hit_count := find_plain_hits(index, word, progress).hit_count:
        return (
            f"{problem} The text has it as several tokens or in another form: "
            f"a plain search, with no quotation marks, has {format_count(hit_count, 'hit')}."
        )
    return None

"""Search an indexed corpus."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from sensetag.corpus.records import DEFAULT_WINDOW_TOKENS, MAX_WINDOW_TOKENS, Collocate
from sensetag.errors import PatternError, SensetagError
from sensetag.index.collocation import compute_cooccurrence_mask, count_collocates
from sensetag.index.concordance import build_concordance_lines
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.cql.parsing import parse_cql
from sensetag.index.cql.syntax_tree import CqlQuery, TokenNode
from sensetag.index.frequency import FrequencyList
from sensetag.index.hits import Hits, HitSpans, TypeHits, filter_hits
from sensetag.index.multiwords import find_lemma_hits, search_lemma_hits
from sensetag.index.ordering import select_first_sorted_hits
from sensetag.index.phrases.tokenisations import HEADED_WORD_CLASSES
from sensetag.index.query.diagnosis import check_query
from sensetag.index.query.matcher import PatternMatcher
from sensetag.index.query.plain_search import find_plain_hits
from sensetag.index.query.simulation import MAX_MATCH_TOKENS
from sensetag.index.query.type_sets import ConditionEvaluator
from sensetag.index.query.word_hints import find_word_hint
from sensetag.index.subcorpus import Subcorpus as Subcorpus
from sensetag.progress import Progress, ignore_progress
from sensetag.project.methods.seeded_random import iter_shuffled_indices
from sensetag.project.workspace import list_lemma_candidates, select_unique_lemma
from sensetag.records import lexicon
from sensetag.records.desk import SortOrder
from sensetag.records.text.lines import Line
from sensetag.records.text.searching import WindowSize, is_cql_query, is_lemma_query
from sensetag.suggestions.methods.word_sketch import compute_log_dice

_COLLOCATE_BATCH_SIZE = 256
_QUERY_OPERATOR_PATTERN = re.compile(r"[*|?+\\{}(=^]")
_CORPUS_SORT_KINDS = ("L", "R", "keyword")


def _parse_window(window: WindowSize) -> tuple[int, int]:
    """Validate `window`, and return its left and right token counts."""
    left_tokens, right_tokens = (window, window) if isinstance(window, int) else window
    if min(left_tokens, right_tokens) < 0 or not 0 < max(left_tokens, right_tokens) <= MAX_WINDOW_TOKENS:
        raise SensetagError(f"A window reaches 1 to {MAX_WINDOW_TOKENS} tokens on one side, or both.")
    return left_tokens, right_tokens


def _parse_word_class(word_class: str | None) -> str:
    """Return the letter of `word_class`, or "" if it is empty or None."""
    if not word_class:
        return ""
    letter = lexicon.parse_word_class(word_class)
    if letter is None:
        raise SensetagError(f"There is no word class {word_class!r}. Use n, v, a or r.")
    return letter


def _parse_sort_order(sort: str) -> SortOrder:
    order = SortOrder.parse_spec(sort)
    if order.kind not in _CORPUS_SORT_KINDS:
        raise SensetagError(f"Hits cannot be sorted by {sort!r}. Use keyword, L1, R2, R1:pos and the like.")
    return order


def build_frequency_list(
    subcorpus: Subcorpus,
    everything: bool,
    word_class: str | None,
    containing: str,
    multiwords: Iterable[str],
    progress: Progress,
) -> FrequencyList:
    """Return the lemma frequencies of `subcorpus`. The parameters are those of `Corpus.frequency_list`."""
    frequency_list = subcorpus.build_frequency_list(everything)
    lemmas = map(lexicon.build_lemma_name, multiwords)
    multiword_lemmas = sorted({lemma for lemma in lemmas if "_" in lemma})
    if multiword_lemmas:
        multiword_counts = subcorpus.count_lemma_frequencies(multiword_lemmas, progress)
        frequency_list = frequency_list.merge_counts(multiword_counts)
    if word_class or containing:
        return frequency_list.filter_lemmas(
            _parse_word_class(word_class), subcorpus.index.language.lowercase(containing)
        )
    return frequency_list


class SearchResults:
    """The hits of a query, as returned by `Corpus.search`.

    Attributes:
        hits: The number of hits.
        warnings: A message for each tag or metadata value that the query names and the corpus lacks, or for a
            word that the text has, but not as one such token.
    """

    def __init__(self, subcorpus: Subcorpus, matches: Hits, warnings: Sequence[str] = ()) -> None:
        self._subcorpus = subcorpus
        self._index = subcorpus.index
        self._matches = matches
        self.hits = matches.hit_count
        self.warnings = list(warnings)

    def lines(
        self,
        count: int = 20,
        seed: int | None = None,
        *,
        sort: str | None = None,
        skip: int = 0,
        progress: Progress = ignore_progress,
    ) -> list[Line]:
        """Return one page of concordance lines.

        Args:
            count: The maximum number of lines.
            seed: The seed of a random sample of the hits. None takes the first hits.
            sort: A sort key such as "keyword", "L1", "R2" or "R1:pos". With a `seed` it orders only this page;
                otherwise every hit is sorted first. None keeps corpus order.
            skip: The number of lines on the preceding pages. Pages with the same `seed` do not overlap.
            progress: Called with a stage's name and its completed proportion.

        Raises:
            SensetagError: If `sort` is invalid.
        """
        order = _parse_sort_order(sort) if sort else None
        report_progress = partial(progress, "Sorting")
        start = min(max(skip, 0), self.hits)
        stop = min(start + max(count, 0), self.hits)
        if stop == start:
            return []
        if seed is not None:
            shuffled_indices = iter_shuffled_indices(self.hits, seed)
            hit_indices = np.fromiter(islice(shuffled_indices, start, stop), np.int64)
            page = self._matches.select_hits(hit_indices).sort_by_position()
            if order:
                page = select_first_sorted_hits(self._index, page, order, page.hit_count, report_progress)
        elif order:
            first_hits = select_first_sorted_hits(self._index, self._matches, order, stop, report_progress)
            page = first_hits.select_hits(slice(start, None))
        else:
            page = self._matches.take_first_hits(stop).select_hits(slice(start, None))
        # A hit such as `<doc/>` may have any length.
        stops = np.minimum(page.last_positions + 1, page.first_positions + MAX_MATCH_TOKENS)
        return build_concordance_lines(self._index, page.first_positions, stops, gaps=page.gaps)

    def collocates(
        self,
        window: WindowSize = DEFAULT_WINDOW_TOKENS,
        limit: int | None = 100,
        *,
        word_class: str | None = None,
        least: int = 1,
        progress: Progress = ignore_progress,
    ) -> list[Collocate]:
        """Return the lemmas near the hits by descending logDice, excluding punctuation.

        Args:
            window: The number of tokens on each side of a hit, or a (left, right) pair.
            limit: The maximum number of collocates. None returns all.
            word_class: The word class of the collocates: "n", "v", "a" or "r". None allows any.
            least: The minimum number of co-occurrences.
            progress: Called with a stage's name and its completed proportion.

        Raises:
            SensetagError: If `window` or `word_class` is invalid.
        """
        lemma_suffix = f".{_parse_word_class(word_class)}" if word_class else ""
        report_progress = partial(progress, "Counting collocates")
        entry_indices, counts = count_collocates(self._index, self._matches, _parse_window(window), report_progress)
        return list(islice(self._iter_collocates(entry_indices, counts, least, lemma_suffix), limit))

    def _iter_collocates(
        self, entry_indices: np.ndarray, counts: np.ndarray, min_count: int, lemma_suffix: str
    ) -> Iterator[Collocate]:
        """Yield collocates by descending logDice. Lemmas are slow to decode, so they are read in lazy batches."""
        frequencies = self._subcorpus.entry_counts.take(entry_indices)
        entries = self._index.get_attribute("entry").values
        ranking = np.argsort(-counts / (self.hits + frequencies), kind="stable")
        ranking = ranking[counts[ranking] >= min_count]
        for start in range(0, len(ranking), _COLLOCATE_BATCH_SIZE):
            batch = ranking[start : start + _COLLOCATE_BATCH_SIZE]
            lemmas = entries.take(entry_indices[batch]).to_pylist()
            rows = zip(lemmas, counts[batch].tolist(), frequencies[batch].tolist(), strict=True)
            for lemma, count, frequency in rows:
                if lemma.endswith(lemma_suffix) and any(map(str.isalnum, lemma)):
                    log_dice = compute_log_dice(count, self.hits, frequency)
                    yield Collocate(lemma=lemma, count=count, frequency=frequency, log_dice=log_dice)

    def near(
        self, lemma: str, window: WindowSize = DEFAULT_WINDOW_TOKENS, *, progress: Progress = ignore_progress
    ) -> SearchResults:
        """Return the hits that have `lemma` within `window`.

        Args:
            lemma: The collocate, such as "river.n". Its class may be omitted if the corpus has only one for it.
            window: The number of tokens on each side of a hit, or a (left, right) pair.
            progress: Called with a stage's name and its completed proportion.

        Raises:
            SensetagError: If `lemma` is ambiguous or `window` is invalid.
        """
        collocate = _resolve_corpus_lemma(self._index, lemma)
        collocate_mask = self._index.get_attribute("entry").compute_equality_mask(collocate)
        window_tokens = _parse_window(window)

        def compute_mask(hits: HitSpans) -> np.ndarray:
            return compute_cooccurrence_mask(self._index, hits, window_tokens, collocate_mask)

        matches = filter_hits(self._matches, compute_mask, partial(progress, "Searching"))
        return SearchResults(self._subcorpus, matches, self.warnings)


def _has_entry(index: CorpusIndex, lemma: str) -> bool:
    return len(index.find_entry_types(lemma)) > 0


def _resolve_corpus_lemma(index: CorpusIndex, query: str) -> str:
    """Return `query` as the corpus would name the lemma. A bare headword resolves if it has only one class."""
    lemma = lexicon.build_lemma_name(query, language=index.language)
    if index.has_keyed_entries:
        lemma = lexicon.build_lemma_key(lemma)
    headword, word_class = lexicon.split_lemma(lemma)
    if not index.manifest["tagset"]:
        return lemma if _has_entry(index, lemma) else headword
    if word_class:
        return lemma
    candidates = [candidate for candidate in list_lemma_candidates(lemma) if _has_entry(index, candidate)]
    if not candidates:
        multiword_lemmas = [f"{lemma}.{letter}" for letter in HEADED_WORD_CLASSES]
        candidates = [candidate for candidate in multiword_lemmas if find_lemma_hits(index, candidate).hit_count]
    return select_unique_lemma(query, candidates, index.language) or lemma


def _restrict_to_subcorpus(subcorpus: Subcorpus, matches: Hits, progress: Progress) -> SearchResults:
    def compute_mask(hits: HitSpans) -> np.ndarray:
        return subcorpus.contains_positions(hits.first_positions)

    if not subcorpus.is_whole_corpus:
        matches = filter_hits(matches, compute_mask, partial(progress, "Searching"))
    return SearchResults(subcorpus, matches)


def search_lemma(subcorpus: Subcorpus, query: str, progress: Progress) -> SearchResults:
    """Search for a lemma or a CQL pattern. A headword that occurs in several classes needs its class.

    Raises:
        SensetagError: If the lemma is ambiguous or does not occur in the corpus.
    """
    if is_cql_query(query):
        return search_corpus(subcorpus, query, progress)
    lemma = _resolve_corpus_lemma(subcorpus.index, query)
    matches = search_lemma_hits(subcorpus.index, lemma, progress)
    if not matches.hit_count:
        raise SensetagError(f"{query} does not occur in this corpus. `sensetag frequencies` lists the lemmas that do.")
    return _restrict_to_subcorpus(subcorpus, matches, progress)


def _find_pattern_hits(index: CorpusIndex, query: CqlQuery, evaluator: ConditionEvaluator, progress: Progress) -> Hits:
    root = query.root
    has_clauses = query != CqlQuery(root, query.within)
    # If its type decides whether a token is a hit, no positions need to be read.
    if isinstance(root, TokenNode) and not has_clauses and evaluator.is_decided_by_type(root.condition):
        return TypeHits(index, np.flatnonzero(evaluator.get_type_mask(root.condition)))
    first_positions, last_positions = PatternMatcher(query, index, progress, evaluator).find_matches(progress)
    return HitSpans(first_positions, last_positions)


def _search_pattern(subcorpus: Subcorpus, pattern: str, progress: Progress) -> SearchResults:
    """Raise `PatternError` if `pattern` names an attribute that the corpus lacks, or a missing tag and has no hits."""
    index = subcorpus.index
    query = parse_cql(pattern)
    evaluator = ConditionEvaluator(index, progress)
    problems = check_query(query, index, evaluator)
    results = _restrict_to_subcorpus(subcorpus, _find_pattern_hits(index, query, evaluator, progress), progress)
    if problems and not results.hits:
        raise PatternError(problems[0].message, problems[0].position)
    results.warnings += [f"{problem.message}." for problem in problems]
    if not results.hits and (hint := find_word_hint(query, index, evaluator, progress)):
        results.warnings.append(hint)
    return results


def search_corpus(subcorpus: Subcorpus, query: str, progress: Progress) -> SearchResults:
    """Search for a lemma, a sequence of words or a CQL pattern."""
    index = subcorpus.index
    if is_cql_query(query) or not query.strip():
        return _search_pattern(subcorpus, query, progress)
    if is_lemma_query(query):
        matches = search_lemma_hits(index, _resolve_corpus_lemma(index, query), progress)
    else:
        matches = find_plain_hits(index, query, progress)
    if not matches.hit_count and (operator := _QUERY_OPERATOR_PATTERN.search(query)):
        problem = f"The text does not contain this, and “{operator[0]}” is no operator in plain words"
        raise PatternError(f'{problem}. Put words in quotation marks, as in "bank.*" or "bank|shore"', operator.start())
    return _restrict_to_subcorpus(subcorpus, matches, progress)

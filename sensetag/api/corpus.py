"""`Corpus`: frequency lists, concordances and collocates from a corpus index."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from sensetag.api.indexing import IndexingMixin
from sensetag.corpus.records import DEFAULT_WINDOW_TOKENS, Collocate
from sensetag.errors import QueryWarning
from sensetag.files.sources import FileName
from sensetag.progress import Progress, ignore_progress
from sensetag.records.lexicon import LemmaCount
from sensetag.records.text.lines import Concordance
from sensetag.records.text.searching import SubcorpusFilter, WindowSize

if TYPE_CHECKING:
    from sensetag.corpus.searching import SearchResults, Subcorpus
    from sensetag.index.frequency import FrequencyList


class _CachedSubcorpus(NamedTuple):
    conditions: list[tuple[str, str]]
    subcorpus: Subcorpus


def _warn_about_query(results: SearchResults) -> None:
    for message in results.warnings:
        warnings.warn(message, QueryWarning, stacklevel=3)


class Corpus(IndexingMixin):
    """Open a corpus index.

    Args:
        path: A directory that `Corpus.index` wrote.
    """

    def __init__(self, path: FileName) -> None:
        from sensetag.index.corpus_index import CorpusIndex

        super().__init__(path)
        self._index = CorpusIndex(self.path)
        manifest = self._index.manifest
        self.token_count: int = manifest["tokens"]
        self.sentence_count: int = manifest["sentences"]
        self.document_count: int = manifest["documents"]
        self.tagset: str = manifest["tagset"]
        self.language: str = manifest["language"]
        self.notes: list[str] = manifest["notes"]
        self.is_parsed = self._index.syntax is not None
        self._cached_subcorpus: _CachedSubcorpus | None = None

    def __fspath__(self) -> str:
        return str(self.path)

    def frequency_list(
        self,
        *,
        everything: bool = False,
        word_class: str | None = None,
        containing: str = "",
        where: SubcorpusFilter = (),
        multiwords: Iterable[str] = (),
        progress: Progress = ignore_progress,
    ) -> FrequencyList:
        """Return the nouns, verbs, adjectives and adverbs by descending frequency. Rows are built when they are read.

        Args:
            everything: Include words outside the four word classes.
            word_class: Keep only this word class: `n`, `v`, `a` or `r`.
            containing: Keep only the lemmas that contain this text.
            where: Metadata (field, value) pairs, or a mapping, that select a subcorpus.
            multiwords: Multiword lemmas to count too, such as those of `Project.multiwords()`.
            progress: The progress callback.
        """
        from sensetag.corpus.searching import build_frequency_list

        subcorpus = self._get_subcorpus(where)
        return build_frequency_list(subcorpus, everything, word_class, containing, multiwords, progress)

    def frequencies(self, limit: int | None = None, **options: Any) -> list[LemmaCount]:
        """Return the first rows of `frequency_list` as a list.

        Args:
            limit: The maximum number of rows. None returns all of them.
            **options: `everything`, `word_class`, `containing`, `where`, `multiwords` and `progress`, as for
                `frequency_list`.
        """
        return list(self.frequency_list(**options)[:limit])

    def search(self, query: str, *, where: SubcorpusFilter = (), progress: Progress = ignore_progress) -> SearchResults:
        """Run a query once, and return its hits, from which lines and collocates can then be read.

        Args:
            query: A CQL query, plain words or a lemma.
            where: Metadata (field, value) pairs, or a mapping, that select a subcorpus.
            progress: The progress callback.
        """
        from sensetag.corpus.searching import search_corpus

        return search_corpus(self._get_subcorpus(where), query, progress)

    def kwic(
        self,
        query: str,
        lines: int = 20,
        seed: int | None = None,
        *,
        sort: str | None = None,
        skip: int = 0,
        where: SubcorpusFilter = (),
        near: str | None = None,
        window: WindowSize = DEFAULT_WINDOW_TOKENS,
        progress: Progress = ignore_progress,
    ) -> Concordance:
        """Return a query's hit count and one page of its concordance lines.

        Args:
            query: A CQL query, plain words or a lemma.
            lines: The maximum number of lines.
            seed: Draw random lines with this seed. None returns the first lines.
            sort: A sort order, such as `keyword`, `L1` or `R1:pos`. With `seed`, only the drawn lines are sorted.
            skip: The number of lines to omit before the first.
            where: Metadata (field, value) pairs, or a mapping, that select a subcorpus.
            near: Keep only the hits that have this lemma within `window`.
            window: The number of tokens on each side of a hit, or a (before, after) pair.
            progress: The progress callback.
        """
        results = self.search(query, where=where, progress=progress)
        _warn_about_query(results)
        if near:
            results = results.near(near, window, progress=progress)
        page_lines = results.lines(lines, seed, sort=sort, skip=skip, progress=progress)
        return Concordance(hits=results.hits, lines=page_lines)

    def collocates(
        self,
        lemma: str,
        window: WindowSize = DEFAULT_WINDOW_TOKENS,
        limit: int | None = 100,
        *,
        where: SubcorpusFilter = (),
        word_class: str | None = None,
        least: int = 1,
        progress: Progress = ignore_progress,
    ) -> list[Collocate]:
        """Return a lemma's collocates by descending logDice. Punctuation is omitted.

        Args:
            lemma: A lemma, or a CQL query.
            window: The number of tokens on each side of a hit, or a (before, after) pair, within its sentence.
            limit: The maximum number of collocates. None returns all of them.
            where: Metadata (field, value) pairs, or a mapping, that select a subcorpus.
            word_class: Keep only this word class: `n`, `v`, `a` or `r`.
            least: The minimum co-occurrence count.
            progress: The progress callback.
        """
        from sensetag.corpus.searching import search_lemma

        results = search_lemma(self._get_subcorpus(where), lemma, progress)
        _warn_about_query(results)
        return results.collocates(window, limit, word_class=word_class, least=least, progress=progress)

    def fields(self) -> dict[str, list[str]]:
        """Return the values of each of the documents' metadata fields."""
        return self._get_subcorpus(()).list_metadata_fields()

    def _get_subcorpus(self, where: SubcorpusFilter) -> Subcorpus:
        """Return the subcorpus that `where` selects. The most recent one is cached, with its counts."""
        from sensetag.corpus.searching import Subcorpus

        conditions = list(where.items()) if isinstance(where, Mapping) else list(where)
        # Read the attribute once, because another thread may replace it.
        cached = self._cached_subcorpus
        if cached is None or cached.conditions != conditions:
            cached = _CachedSubcorpus(conditions=conditions, subcorpus=Subcorpus(self._index, conditions))
            self._cached_subcorpus = cached
        return cached.subcorpus

"""Cache a value for as long as its index is open."""

from collections.abc import Callable
from functools import wraps
from weakref import WeakKeyDictionary

from sensetag.index.corpus_index import CorpusIndex


def cache_per_index[Result](function: Callable[[CorpusIndex], Result]) -> Callable[[CorpusIndex], Result]:
    """Cache the result of `function` for each index. The result must not refer to the index, or it is never freed."""
    result_by_index: WeakKeyDictionary[CorpusIndex, Result] = WeakKeyDictionary()

    @wraps(function)
    def get_result(index: CorpusIndex) -> Result:
        if index not in result_by_index:
            result_by_index[index] = function(index)
        return result_by_index[index]

    return get_result

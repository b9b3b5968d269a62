"""Select the lines of the next page in page mode."""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter

from sensetag.suggestions.methods.classifier import Suggestions


def select_next_page(suggestions: Suggestions, untagged_indices: Sequence[int], page_size: int) -> list[int]:
    """Return up to `page_size` line indices, grouped by suggested sense and then by descending confidence.

    Each sense contributes its most confident lines, in proportion to its untagged line count. Ranking by confidence
    alone would fill the first pages with one sense, and yield no training data for the others.
    """
    indices_by_sense: defaultdict[str | None, list[int]] = defaultdict(list)
    for index in sorted(untagged_indices, key=lambda index: -suggestions.confidences[index]):
        indices_by_sense[suggestions.senses[index]].append(index)

    # The page is apportioned among the senses by the Sainte-Laguë method.
    priorities = []
    for sense_indices in indices_by_sense.values():
        for rank, index in enumerate(sense_indices):
            priorities.append(((rank + 0.5) / len(sense_indices), index))
    priorities.sort(key=itemgetter(0))
    selected_indices = {index for _, index in priorities[: max(0, page_size)]}

    page_indices: list[int] = []
    for sense_indices in sorted(indices_by_sense.values(), key=len, reverse=True):
        page_indices.extend(index for index in sense_indices if index in selected_indices)
    return page_indices

"""Tests for selecting the lines of a page."""

from sensetag.suggestions.methods.classifier import Suggestions
from sensetag.suggestions.methods.page_selection import select_next_page


def test_page_has_most_confident_lines_of_each_sense_in_proportion():
    suggestions = Suggestions(senses=tuple("abaabaa"), confidences=(0.7, 0.2, 0.9, 0.6, 0.3, 0.8, 1.0))
    assert select_next_page(suggestions, range(6), page_size=3) == [2, 5, 4]
    assert select_next_page(suggestions, range(6), page_size=20) == [2, 5, 0, 3, 4, 1]
    assert select_next_page(suggestions, [], page_size=20) == []


def test_page_without_suggestions_preserves_input_order():
    suggestions = Suggestions(senses=(None,) * 4, confidences=(0,) * 4)
    assert select_next_page(suggestions, [3, 0, 2], page_size=2) == [3, 0]

"""The errors for invalid CQL patterns."""

import pytest

from sensetag.errors import PatternError


@pytest.mark.parametrize(
    ("pattern", "message", "position"),
    [
        ('[lemma="a"', "unfinished", 10),
        ('[lemma="a]', "never closed", 7),
        ("[lemma=a]", "quotation marks", 7),
        ('[colour="a"]', "no attribute", 1),
        ('"a" within p', "no structure", 11),
        ('"a" "(b"', "regular expression is faulty", 4),
        ('"a)|(b"', "regular expression is faulty", 0),
        ('"a"{3,1}', "smaller number first", 3),
        ('"a"?', "optional", 0),
        ('("a"{400}){400}', "500 tokens at most", 0),
        ("(" * 99 + '"a"' + ")" * 99, "nest", 39),
        ("", "empty", 0),
    ],
)
def test_invalid_pattern_raises_error_with_position(letter_corpus, pattern, message, position):
    with pytest.raises(PatternError, match=message) as error_info:
        letter_corpus.kwic(pattern)
    assert error_info.value.position == position

import pytest

from sensetag.language.hebrew import spell_hebrew_in_full
from sensetag.language.matching import remove_optional_marks


@pytest.mark.parametrize(
    ("pointed", "expected"),
    [
        ("שֻׁלְחָן", "שולחן"),
        ("חֹדֶשׁ", "חודש"),
        ("טִפּוּל", "טיפול"),
        ("תִּקְוָה", "תקווה"),
        ("עִנְיָן", "עניין"),
        ("מִכְתָּב", "מכתב"),
        ("רֹאשׁ", "ראש"),
        ("שָׁלוֹם", "שלום"),
        ("עִיר", "עיר"),
        ("שולחן", "שולחן"),
    ],
)
def test_full_spelling_has_the_letters_of_unpointed_text(pointed, expected):
    assert remove_optional_marks(spell_hebrew_in_full(pointed)) == expected

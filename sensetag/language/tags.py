"""Parse BCP 47 language tags, as people type them and as files declare them."""

from functools import cache

from sensetag.errors import SensetagError

UNDETERMINED_TAG = "und"
ENGLISH_TAG = "en"


@cache
def _load_code_by_name() -> dict[str, str]:
    """Return each language's code, by its case-folded name in English and in the language itself."""
    from sensetag.language import icu_library

    code_by_name: dict[str, str] = {}
    codes = sorted(icu_library.list_language_codes(), key=len)
    for code in codes:
        code_by_name.setdefault(icu_library.get_language_name(code).casefold(), code)
    for code in codes:
        code_by_name.setdefault(icu_library.get_language_name(code, code).casefold(), code)
    return code_by_name


@cache
def normalize_language_tag(text: str) -> str:
    """Return the canonical tag for a tag, an ISO 639 code, a POSIX locale or a language's name, or else ""."""
    text = text.strip()
    if text in (ENGLISH_TAG, UNDETERMINED_TAG, ""):
        return text
    import langcodes

    tag, _, _encoding = text.partition(".")
    if not (tag.isascii() and langcodes.tag_is_valid(tag)):
        tag = _load_code_by_name().get(text.casefold(), "")
    return langcodes.standardize_tag(tag) if tag else ""


def parse_language_tag(text: str) -> str:
    """Return the canonical tag for the user's `text`: `pt_br` gives `pt-BR`, and `deu` or `German` gives `de`.

    Raises:
        SensetagError: If `text` names no language.
    """
    if tag := normalize_language_tag(text):
        return tag
    raise SensetagError(
        f"“{text.strip()}” is not a language.{_suggest_language_of_region(text.strip())} Give a BCP 47 tag such as "
        "de or pt-BR, a name such as German, or und for an unknown language."
    )


def _suggest_language_of_region(text: str) -> str:
    """Return a sentence that names the main language of the region `text`, or "" if `text` is not a region code."""
    import langcodes

    from sensetag.language import icu_library

    region_tag = f"{UNDETERMINED_TAG}-{text}"
    if len(text) != 2 or not text.isascii() or not langcodes.tag_is_valid(region_tag):
        return ""
    code = langcodes.Language.get(region_tag).maximize().language or UNDETERMINED_TAG
    if code == ENGLISH_TAG:
        # This is also the likely language of a region that CLDR does not know.
        return ""
    return f" It is a region code: {icu_library.get_language_name(code)} is {code}."

"""Read a frequency list as counts of lemmas, although it may list word forms."""

from collections.abc import Mapping
from functools import cache, partial

from sensetag.errors import MissingDataError
from sensetag.files.sources import FileName, open_input_files
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.dictionaries import frequency_list
from sensetag.inventory import wordnets
from sensetag.inventory.methods import word_form_counts
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.text.tagsets import TagFeatures

_UNLEMMATISED_NOTE = (
    "If the list has word forms, each is counted as a lemma of its own. Use a list of lemmas if you can."
)


def load_frequencies(path: FileName, context: ReadContext, class_by_label: Mapping[str, str]) -> dict[str, int]:
    """Return each lemma's frequency. The English lemmatiser is loaded only if the list needs it."""
    load_lemmatiser = cache(partial(wordnets.load_english_lemmatiser, context.progress))
    is_english = context.get_language().primary_subtag == "en"

    def lemmatise_word(word: str, features: TagFeatures) -> str:
        if context.language and not is_english:
            return word
        return load_lemmatiser().lemmatise_word(word, features)

    context.progress("Reading the frequency list", 0)
    with open_input_files([path], context.options.encoding) as [source, *_]:
        frequencies, word_kind = frequency_list.read_frequency_list(source, lemmatise_word, context, class_by_label)
    if word_kind is frequency_list.WordKind.LEMMAS:
        return frequencies
    if word_kind is frequency_list.WordKind.TAGGED_FORMS:
        if context.language and not is_english:
            context.notes.append(_UNLEMMATISED_NOTE)
        return frequencies

    if not is_english and (context.language or "the" not in frequencies):
        context.notes.append(_UNLEMMATISED_NOTE)
    elif word_form_counts.has_english_word_forms(frequencies):
        try:
            frequencies, merged_forms = word_form_counts.merge_word_forms(frequencies, load_lemmatiser())
        except MissingDataError:
            context.notes.append(
                "The list has word forms, each of which is counted as a lemma of its own. "
                "To add them to their lemmas, get WordNet 3.0 (`sensetag data`) and choose the list again."
            )
        else:
            count_text = format_count(len(merged_forms), "word form")
            context.notes.append(
                f"Added the counts of {count_text} ({format_truncated_list(merged_forms)}) to their most probable "
                "lemmas. To prevent this, head the column “lemma”."
            )
    return frequencies

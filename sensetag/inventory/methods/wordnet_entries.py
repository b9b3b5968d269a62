"""Group a wordnet's senses by lemma into dictionary entries."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sensetag.language.rules import UNDETERMINED, Language
from sensetag.records.entries.headwords import build_headword_map
from sensetag.records.entries.omissions import Omission, OmissionLog
from sensetag.records.entries.wordnet import Synset, Wordnet, WordSense
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import ESCAPES, Sense, build_lemma_name

_CLASS_BY_PART_OF_SPEECH = {"n": "n", "v": "v", "a": "a", "s": "a", "r": "r", "u": "", "t": "", "z": ""}
"""Phrases and words of unknown class have no word class. Conjunctions, adpositions and particles are omitted."""
_SENSE_KEY_PATTERN = re.compile(r"\S+%[1-5]:\d\d:\d\d:[^:]*:\d*")
_ESCAPED_SENSE_KEY_PATTERN = re.compile(r"__([1-5]\.\d\d\.\d\d\..*\.\d*)$")
_SYNSET_OFFSET_PATTERN = re.compile(r"(?<!\d)(\d{8})-([nvars])$")
_WORDNET_3_0_SYNSET_COUNT = 117_659
_ILI_CLASS_ORDER = "arvn"
_MIN_MATCHING_OFFSET_PROPORTION = 0.8
_EMPTY_SYNSET = Synset()
_LEXICAL_GAP_FORMS = ("GAP!", "PSEUDOGAP!")
"""What MultiWordNet's Italian and Hebrew wordnets have in place of a word."""
_EDITORIAL_MARK = re.compile(r"^(!\?|!(?=[\u0590-\u05ff]))\s*")
"""Starts some words of the Slovene and Hebrew wordnets. Elsewhere an initial `!` is a letter, as in `!Kung`."""


def derive_wordnet_sense_id(sense: WordSense, written_form: str) -> str:
    """Return the Princeton sense key of `sense` if the wordnet has one, or else the sense's id.

    Open English WordNet's ids are sense keys escaped for XML. The rules for escaping the lemma differ between
    editions, so the lemma is taken from `written_form`, which it equals in all of them.
    """
    if sense.identifier and _SENSE_KEY_PATTERN.fullmatch(sense.identifier):
        return sense.identifier
    if "__" in sense.id and (key_match := _ESCAPED_SENSE_KEY_PATTERN.search(sense.id)):
        from wn.compat.sensekey import unescape

        return build_lemma_name(written_form) + unescape(key_match[0])
    return sense.id


def normalize_written_forms(wordnet: Wordnet, omissions: OmissionLog) -> list[str]:
    """Remove marks and placeholders from the entries of `wordnet`, in place, and return notes about the changes."""
    headword_map = build_headword_map([form for form, _ in wordnet.entries.values()], are_forms_exact=True)
    marked_count = 0
    for entry_id, (form, part_of_speech) in wordnet.entries.items():
        if form in _LEXICAL_GAP_FORMS:
            wordnet.entries[entry_id] = ("", part_of_speech)
        elif form in headword_map.changed_headwords or form.startswith("!"):
            headword, mark_count = _EDITORIAL_MARK.subn("", headword_map.get_headword(form).text)
            marked_count += mark_count
            wordnet.entries[entry_id] = (headword, part_of_speech)
    used_entry_ids = {sense.entry for sense in wordnet.senses}
    for entry_id, (form, _) in wordnet.entries.items():
        if entry_id not in used_entry_ids:
            omissions.add_items(Omission.NO_SENSE, form)
    omissions.add_items(Omission.OTHER_FORM, item_count=wordnet.other_form_count)
    if marked_count:
        return [*headword_map.notes, f"Removed the editorial mark ! from {format_count(marked_count, 'headword')}."]
    return headword_map.notes


def add_required_glosses(wordnet: Wordnet, required_wordnet: Wordnet) -> int:
    """Give synsets without a gloss that of the synset of `required_wordnet` with the same id or ILI, in place.

    Return the number of glosses added. Each starts with that synset's words.
    """
    forms_by_synset = defaultdict(list)
    for sense in required_wordnet.senses:
        if entry := required_wordnet.entries.get(sense.entry):
            forms_by_synset[sense.synset].append(entry[0])
    id_by_ili = {synset.ili: synset_id for synset_id, synset in required_wordnet.synsets.items()}
    added_count = 0
    for synset_id in {sense.synset for sense in wordnet.senses}:
        synset = wordnet.synsets.get(synset_id, _EMPTY_SYNSET)
        required_id = id_by_ili.get(synset.ili, synset_id) if _has_ili(synset) else synset_id
        gloss = required_wordnet.synsets.get(required_id, _EMPTY_SYNSET).gloss
        if gloss and not synset.gloss:
            if forms := forms_by_synset[required_id]:
                gloss = f"({', '.join(forms)}) {gloss}"
            wordnet.synsets[synset_id] = synset._replace(gloss=gloss)
            added_count += 1
    return added_count


def _has_ili(synset: Synset) -> bool:
    """Return whether `synset` is in the Interlingual Index. `in` only proposes a new concept."""
    return synset.ili[1:].isdecimal()


def count_glossless_senses(wordnet: Wordnet) -> int:
    """Return the number of senses whose synset has no gloss, or is not in `wordnet`."""
    return sum(not wordnet.synsets.get(sense.synset, _EMPTY_SYNSET).gloss for sense in wordnet.senses)


def has_missing_glosses(wordnet: Wordnet) -> bool:
    """Return whether any synset has no gloss, but has an Interlingual Index id or an offset to look one up by."""
    for synset_id, synset in wordnet.synsets.items():
        if not synset.gloss and (_has_ili(synset) or _SYNSET_OFFSET_PATTERN.search(synset_id)):
            return True
    return False


def _map_ili_to_offsets(english_glosses: Mapping[str, str]) -> dict[str, str]:
    """Return the WordNet 3.0 offset of each Interlingual Index id, or nothing if `english_glosses` is incomplete.

    The index numbers WordNet 3.0's adjectives, adverbs, verbs and nouns, each class in order of offset.
    """
    if len(english_glosses) != _WORDNET_3_0_SYNSET_COUNT:
        return {}
    offsets = sorted(english_glosses, key=lambda offset: (_ILI_CLASS_ORDER.index(offset[-1]), offset))
    return {f"i{ili_number}": offset for ili_number, offset in enumerate(offsets, 1)}


def _map_synsets_to_offsets(wordnet: Wordnet, english_glosses: Mapping[str, str]) -> dict[str, str]:
    """Return the offset that ends each synset id, or nothing if the offsets are not those of WordNet 3.0."""
    offset_by_synset = {}
    for synset_id in wordnet.synsets:
        if offset_match := _SYNSET_OFFSET_PATTERN.search(synset_id):
            digits, part_of_speech = offset_match.groups()
            offset_by_synset[synset_id] = f"{digits}-{_CLASS_BY_PART_OF_SPEECH[part_of_speech]}"
    # A few offsets into another version of WordNet would match by chance.
    matching_count = sum(offset in english_glosses for offset in offset_by_synset.values())
    if matching_count < _MIN_MATCHING_OFFSET_PROPORTION * len(offset_by_synset):
        return {}
    return offset_by_synset


def add_english_glosses(wordnet: Wordnet, english_glosses: Mapping[str, str]) -> int:
    """Give each synset without a gloss that of WordNet 3.0, in place, and return the number of glosses added.

    `english_glosses` is keyed by offset and word class, as `00001740-n`.
    """
    offset_by_ili = _map_ili_to_offsets(english_glosses)
    offset_by_synset = _map_synsets_to_offsets(wordnet, english_glosses)
    added_count = 0
    for synset_id, synset in wordnet.synsets.items():
        if synset.gloss:
            continue
        offset = offset_by_ili.get(synset.ili) or offset_by_synset.get(synset_id, "")
        if gloss := english_glosses.get(offset):
            wordnet.synsets[synset_id] = synset._replace(gloss=gloss)
            added_count += 1
    return added_count


def _sort_senses(senses: list[WordSense], wordnet: Wordnet) -> list[WordSense]:
    """Sort one lemma's senses, which may come from several lexical entries.

    If any sense is numbered, they are sorted by number, which defaults to the position in the lexical entry.
    Otherwise, and in a tie, lowercase forms come first: `book` before `Book`.
    """
    is_numbered = any(sense.number for sense in senses)
    position_by_entry: dict[str, int] = defaultdict(int)
    sort_keys = []
    for sense in senses:
        sense_number = 0
        if is_numbered:
            position_by_entry[sense.entry] += 1
            sense_number = sense.number or position_by_entry[sense.entry]
        written_form, _ = wordnet.entries[sense.entry]
        has_uppercase = written_form != written_form.lower()
        sort_keys.append((sense_number, has_uppercase))
    sorted_indices = sorted(range(len(senses)), key=sort_keys.__getitem__)
    return [senses[index] for index in sorted_indices]


def _map_entries_to_indices(wordnet: Wordnet) -> dict[str, str]:
    """Return the headword in each entry's `index`, if another entry of its class has that headword."""
    if not wordnet.index_by_entry:
        return {}
    own_lemmas = {(build_lemma_name(form), part_of_speech) for form, part_of_speech in wordnet.entries.values()}
    index_by_entry = {}
    for entry_id, index in wordnet.index_by_entry.items():
        form, part_of_speech = wordnet.entries.get(entry_id, ("", ""))
        headword = build_lemma_name(index)
        if headword != build_lemma_name(form) and (headword, part_of_speech) in own_lemmas:
            index_by_entry[entry_id] = headword
    return index_by_entry


def _sort_members(senses: list[WordSense], members: Sequence[str]) -> None:
    """Sort a synset's `senses` in the order of `members`, which has their ids or those of their entries."""
    position_by_id = {member_id: position for position, member_id in enumerate(members)}
    senses.sort(key=lambda sense: position_by_id.get(sense.id, position_by_id.get(sense.entry, len(members))))


def _group_senses(
    wordnet: Wordnet, omissions: OmissionLog, language: Language
) -> tuple[dict[str, list[WordSense]], dict[str, dict[str, str]]]:
    """Return the senses of each lemma and, for each synset, the first written form of each of its headwords."""
    index_by_entry = _map_entries_to_indices(wordnet)
    headword_by_entry = {
        entry_id: build_lemma_name(form, language=language) for entry_id, (form, _) in wordnet.entries.items()
    }
    senses_by_lemma: dict[str, list[WordSense]] = defaultdict(list)
    senses_by_synset: dict[str, list[WordSense]] = defaultdict(list)
    for sense in wordnet.senses:
        headword = headword_by_entry.get(sense.entry)
        if not headword:
            omissions.add_items(Omission.NO_WORD)
            continue
        senses_by_synset[sense.synset].append(sense)
        written_form, part_of_speech = wordnet.entries[sense.entry]
        word_class = _CLASS_BY_PART_OF_SPEECH.get(part_of_speech)
        if word_class is None:
            omissions.add_items(Omission.OTHER_CLASS, written_form)
            continue
        suffix = f".{word_class}" if word_class else ""
        senses_by_lemma[headword + suffix].append(sense)
        if index := index_by_entry.get(sense.entry):
            senses_by_lemma[index + suffix].append(sense)

    forms_by_synset: dict[str, dict[str, str]] = defaultdict(dict)
    for synset_id, senses in senses_by_synset.items():
        if len(senses) > 1 and (members := wordnet.synsets.get(synset_id, _EMPTY_SYNSET).members):
            _sort_members(senses, members)
        for sense in senses:
            forms_by_synset[synset_id].setdefault(headword_by_entry[sense.entry], wordnet.entries[sense.entry][0])
    return senses_by_lemma, forms_by_synset


def iter_wordnet_entries(
    wordnet: Wordnet, omissions: OmissionLog, language: Language = UNDETERMINED
) -> Iterator[tuple[str, list[Sense]]]:
    """Yield each lemma with its senses.

    A lemma has one sense per synset, even if the synset contains both `earth` and `Earth`. A synset without a gloss
    is described by the words of its hypernym.
    """
    senses_by_lemma, forms_by_synset = _group_senses(wordnet, omissions, language)
    for lemma, word_senses in senses_by_lemma.items():
        if len(word_senses) > 1:
            word_senses = _sort_senses(word_senses, wordnet)
        sense_by_synset: dict[str, Sense] = {}
        for word_sense in word_senses:
            synset_id = word_sense.synset
            if synset_id in sense_by_synset:
                continue
            written_form, _ = wordnet.entries[word_sense.entry]
            sense_id = derive_wordnet_sense_id(word_sense, written_form)
            if sense_id in ESCAPES or any(sense_id == sense.id for sense in sense_by_synset.values()):
                sense_id = f"{word_sense.id}@{synset_id}"

            synset = wordnet.synsets.get(synset_id, _EMPTY_SYNSET)
            gloss = wordnet.gloss_by_sense.get(word_sense.id) or synset.gloss
            if not gloss and (hypernym_forms := forms_by_synset.get(synset.hypernym)):
                gloss = f"(a kind of: {', '.join(hypernym_forms.values())})"

            lemma_headword = build_lemma_name(written_form, language=language)
            synonyms = [form for headword, form in forms_by_synset[synset_id].items() if headword != lemma_headword]
            examples = word_sense.examples + synset.examples
            # Positional arguments are faster than keywords, and this runs once per sense.
            sense_by_synset[synset_id] = Sense(sense_id, gloss, examples, tuple(synonyms))
        yield lemma, list(sense_by_synset.values())

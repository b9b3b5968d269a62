"""Read a wordnet in Princeton's database format, as specified in the wndb(5) and senseidx(5) manual pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from sensetag.errors import InputError
from sensetag.files.sources import InputFile
from sensetag.records.entries.wordnet import WordnetInfo
from sensetag.records.lexicon import SENSE_KEY_WORD_CLASSES, Sense

_SUFFIX_BY_CLASS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_SYNSET_TYPE_NUMBERS = {"n": 1, "v": 2, "a": 3, "r": 4, "s": 5}
_FILE_ROLES = {
    "cntlist.rev",
    *(f"index.{suffix}" for suffix in _SUFFIX_BY_CLASS.values()),
    *(f"data.{suffix}" for suffix in _SUFFIX_BY_CLASS.values()),
    *(f"{suffix}.exc" for suffix in _SUFFIX_BY_CLASS.values()),
}
_TITLE_LINE = re.compile(r" +\d+ ++(?P<name>[\w ]*Word[Nn]et) (?P<version>\d[\w.+-]*)")
_MAX_LICENCE_LINES = 60
_EXAMPLES_START = re.compile(r'(?:^|[;:] *|, +(?:e\.g\.,? *)?)"')
_QUOTED_EXAMPLE = re.compile(r'"([^"]+)"')
_OFFSET_DIGITS = 8
_FIRST_WORD_FIELD = 4
"""A data line starts with the offset, the lexicographer file, the synset type and the hexadecimal word count."""


def split_gloss(gloss: str) -> tuple[str, tuple[str, ...]]:
    """Return the definition, and the quoted examples that follow it."""
    if match := _EXAMPLES_START.search(gloss):
        definition = gloss[: match.start()]
        examples = _QUOTED_EXAMPLE.findall(gloss, match.start())
        return definition.strip("; "), tuple(examples)
    return gloss.strip("; "), ()


def get_wndb_file_role(name: str) -> str:
    """Return the standard name of a database file, or "" for any other file.

    Old Windows editions have NOUN.DAT for data.noun, and NOUN.IDX for index.noun.
    """
    role = name.lower().removesuffix(".gz")
    stem, _, extension = role.partition(".")
    if extension == "dat":
        role = f"data.{stem}"
    elif extension == "idx":
        role = f"index.{stem}"
    return role if role in _FILE_ROLES else ""


class PrincetonDatabase:
    """The index, data, exception and count files of one wordnet."""

    def __init__(self, files: Sequence[InputFile], name: str) -> None:
        """Raise an `InputError` for the directory `name` if `files` lacks an index or data file."""
        self._files = {get_wndb_file_role(source.path.name): source for source in files}
        # A wordnet may lack both files of a word class, but not of every word class.
        present_suffixes = [
            suffix
            for suffix in _SUFFIX_BY_CLASS.values()
            if f"index.{suffix}" in self._files or f"data.{suffix}" in self._files
        ]
        self._suffixes = present_suffixes or list(_SUFFIX_BY_CLASS.values())
        for prefix in ("index", "data"):
            for suffix in self._suffixes:
                role = f"{prefix}.{suffix}"
                if role not in self._files:
                    raise InputError(name, f"has no {role}. Choose the folder with WordNet's index and data files.")

    def build_wordnet_choice(self, wordnet_id: str) -> WordnetInfo:
        """Return the wordnet's metadata. Its name and version are in the licence at the start of each data file."""
        for suffix in self._suffixes:
            for line in self._files[f"data.{suffix}"].head_lines[:_MAX_LICENCE_LINES]:
                if match := _TITLE_LINE.match(line):
                    name = match["name"]
                    language = "en" if name == "WordNet" or "English" in name else ""
                    return WordnetInfo(id=wordnet_id, name=name, version=match["version"], language=language)
        return WordnetInfo(id=wordnet_id, name=wordnet_id.rpartition("/")[2])

    def read_glosses(self) -> dict[str, str]:
        """Return each synset's words and definition, by an id such as `00001740-n`."""
        gloss_by_id = {}
        for word_class, suffix in _SUFFIX_BY_CLASS.items():
            for offset, synset in self._read_synsets(suffix).items():
                words = ", ".join(synset.words).replace("_", " ")
                gloss_by_id[f"{offset}-{word_class}"] = f"(English: {words}) {synset.gloss}"
        return gloss_by_id

    def read_entries(self, word_class: str) -> Iterator[tuple[str, list[Sense]]]:
        """Yield each lemma of `word_class` with its senses, in WordNet's order."""
        suffix = _SUFFIX_BY_CLASS[word_class]
        try:
            synsets = self._read_synsets(suffix)
            for line in self._read_lines(f"index.{suffix}"):
                fields = line.split()
                headword = fields[0]
                synset_count = int(fields[2])
                senses = [synsets[offset].build_sense(headword, synsets) for offset in fields[-synset_count:]]
                yield f"{headword}.{word_class}", senses
        except (ValueError, LookupError) as error:
            file_name = self._files[f"data.{suffix}"].name
            raise InputError(file_name, "is damaged, or does not match its index file. Replace both.") from error

    def read_irregular_forms(self) -> dict[str, list[str]]:
        """Return the base forms of each irregular form, such as `["goose"]` for `geese.n`."""
        base_forms_by_form: dict[str, list[str]] = {}
        for word_class, suffix in _SUFFIX_BY_CLASS.items():
            for line in self._read_lines(f"{suffix}.exc"):
                form, *base_forms = line.split()
                base_forms_by_form.setdefault(f"{form}.{word_class}", []).extend(base_forms)
        return base_forms_by_form

    def read_tag_counts(self) -> Counter[str]:
        """Return the number of times that each lemma is tagged in WordNet's semantic concordances."""
        tag_counts = Counter[str]()
        for line in self._read_lines("cntlist.rev"):
            sense_key, *_, tag_count = line.split()
            headword, _, lexical_sense = sense_key.partition("%")
            word_class = SENSE_KEY_WORD_CLASSES[lexical_sense[0]]
            tag_counts[f"{headword}.{word_class}"] += int(tag_count)
        return tag_counts

    def _read_lines(self, role: str) -> list[str]:
        """Return a file's lines without its licence, which is indented. A missing file has no lines."""
        if role not in self._files:
            return []
        return [line for line in self._files[role].read_decoded_text().split("\n") if line and line[0] != " "]

    def _read_synsets(self, suffix: str) -> dict[str, _Synset]:
        """Return the synsets in one data file, by offset."""
        return {line[:_OFFSET_DIGITS]: _Synset(line) for line in self._read_lines(f"data.{suffix}")}


class _Synset:
    """A parsed line of a data file."""

    def __init__(self, line: str) -> None:
        structure, _, gloss = line.partition("|")
        fields = structure.split()
        _, lexicographer_file, synset_type, word_count = fields[:_FIRST_WORD_FIELD]
        pointers_start = _FIRST_WORD_FIELD + 2 * int(word_count, 16)
        word_fields = fields[_FIRST_WORD_FIELD:pointers_start]
        self.key_prefix = f"{_SYNSET_TYPE_NUMBERS[synset_type]}:{lexicographer_file}"
        # An adjective may end in a position marker, such as `(p)`.
        self.words = [word.partition("(")[0] if word[-1] == ")" else word for word in word_fields[::2]]
        self.lexical_ids = word_fields[1::2]
        # The `&` pointer of a satellite adjective refers to the head synset of its cluster.
        self.head_offset = None
        if synset_type == "s":
            self.head_offset = fields[fields.index("&", pointers_start) + 1]
        self.gloss, self.examples = split_gloss(gloss)

    def build_sense(self, headword: str, synsets: dict[str, _Synset]) -> Sense:
        """Return the sense of `headword` in this synset. Its id is the sense key."""
        head_fields = ":"
        if self.head_offset:
            head = synsets[self.head_offset]
            head_fields = f"{head.words[0].lower()}:{int(head.lexical_ids[0], 16):02}"
        lowercase_words = [word.lower() for word in self.words]
        lexical_id = int(self.lexical_ids[lowercase_words.index(headword)], 16)
        sense_key = f"{headword}%{self.key_prefix}:{lexical_id:02}:{head_fields}"
        synonyms = [word.replace("_", " ") for word in self.words if word.lower() != headword]
        return Sense(id=sense_key, gloss=self.gloss, examples=self.examples, synonyms=tuple(synonyms))

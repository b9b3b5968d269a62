"""Escape names in the files that the official scorers read, which forbid many characters.

Each forbidden character becomes `_xHHHH_`, as in SQL/XML.
"""

import re
import unicodedata
from collections.abc import Collection

_ESCAPE_SEQUENCE = re.compile(r"_x([0-9A-F]{4}|0?[1-9A-F][0-9A-F]{4}|10[0-9A-F]{4})_")
_SENSEVAL_ID = re.compile(r"[A-Za-z][\w-]*\.[\w.-]*\d", re.ASCII)
_AMBIGUOUS_UNDERSCORE = r"_(?=x[0-9A-F]{4,6}_)"
"""A literal underscore that would be decoded as the start of an escape sequence."""
_UNSAFE_IN_XML_NAME = re.compile(rf"^[^A-Za-z]|[^A-Za-z0-9_.-]|{_AMBIGUOUS_UNDERSCORE}")
_UNSAFE_IN_KEY_FIELD = re.compile(rf"[^$-+\-.0-:<-~]|{_AMBIGUOUS_UNDERSCORE}")
_UNSAFE_IN_MISC_VALUE = re.compile(rf"[\s|,=]|{_AMBIGUOUS_UNDERSCORE}")
_UNSAFE_IN_ASCII_MISC_VALUE = re.compile(rf"[^ -~]|{_UNSAFE_IN_MISC_VALUE.pattern}")
_SURROGATES = range(0xD800, 0xE000)


def encode_xml_name(name: str) -> str:
    """Escape a lemma or an instance id. The result is also safe as a file name."""
    return _UNSAFE_IN_XML_NAME.sub(_encode_character, name)


def encode_key_field(name: str) -> str:
    """Escape a sense id or a line id for a key file: ASCII, with no space, slash, comment character or separator."""
    return _UNSAFE_IN_KEY_FIELD.sub(_encode_character, name)


def encode_misc_value(name: str) -> str:
    """Escape a value for the MISC column of CoNLL-U. A file must be in NFC, so a value that is not becomes ASCII."""
    if not unicodedata.is_normalized("NFC", name):
        return _UNSAFE_IN_ASCII_MISC_VALUE.sub(_encode_character, name)
    return _UNSAFE_IN_MISC_VALUE.sub(_encode_character, name)


def decode_name(name: str) -> str:
    """Reverse any of this module's encodings. Escape sequences for NUL and surrogates are not decoded."""
    if "_x" not in name:
        return name
    return _ESCAPE_SEQUENCE.sub(_decode_character, name)


def decode_sense_id(lemma: str, encoded_id: str) -> str:
    """Decode a sense id from a key or a system's answers, and remove the `lemma:` prefix that an export may add."""
    return decode_name(encoded_id).removeprefix(f"{lemma}:")


def build_instance_ids(lemma: str, lines: Collection[tuple[str, int]]) -> list[str]:
    """Return a Senseval instance id for each of `lines`, which are (line id, rank) pairs.

    Ids derive from ranks, so they are stable as the gold standard grows. A line imported from Senseval keeps its id.
    """
    prefix = encode_xml_name(lemma)
    imported_ids = {line_id for line_id, _ in lines if _SENSEVAL_ID.fullmatch(line_id)}
    instance_ids = []
    for line_id, rank in lines:
        if line_id in imported_ids:
            instance_id = line_id
        else:
            instance_id = f"{prefix}.{rank:06}"
            if instance_id in imported_ids:
                instance_id += "_"
        instance_ids.append(instance_id)
    return instance_ids


def _encode_character(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"


def _decode_character(match: re.Match[str]) -> str:
    code_point = int(match[1], 16)
    if code_point == 0 or code_point in _SURROGATES:
        return match[0]
    return chr(code_point)

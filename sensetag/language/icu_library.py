"""The functions of ICU's stable C API that icu4py does not wrap, called in the ICU libraries that it bundles.

No Python binding with a collator has wheels for every supported platform and Python version.
"""

import ctypes
import ctypes.util
import itertools
import re
from ctypes import POINTER, byref, c_char_p, c_int8, c_int32, c_void_p
from functools import cache
from pathlib import PurePath
from typing import Any

from sensetag.errors import SensetagError

_LIBRARY_NAME_PATTERN = re.compile(r"(lib)?icu(uc|in|i18n)")
_STATUS = POINTER(c_int32)
"""A pointer to a `UErrorCode`. A positive value is an error, and a negative one a warning."""
_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "u_strToLower": (c_int32, [c_void_p, c_int32, c_char_p, c_int32, c_char_p, _STATUS]),
    "ucol_getSortKey": (c_int32, [c_void_p, c_char_p, c_int32, c_void_p, c_int32]),
    "ucol_open": (c_void_p, [c_char_p, _STATUS]),
    "uloc_forLanguageTag": (c_int32, [c_char_p, c_void_p, c_int32, c_void_p, _STATUS]),
    "uloc_getDisplayLanguage": (c_int32, [c_char_p, c_char_p, c_void_p, c_int32, _STATUS]),
    "uloc_getISOLanguages": (POINTER(c_char_p), []),
    "uloc_isRightToLeft": (c_int8, [c_char_p]),
    "uscript_getName": (c_char_p, [c_int32]),
    "uscript_getScript": (c_int32, [c_int32, _STATUS]),
}
"""The result type and the argument types of each function."""
_NAME_CAPACITY = 512
_MAX_LOWERCASE_EXPANSION = 3
_UTF16_UNIT_SIZE = 2


@cache
def _load_function(name: str) -> Any:
    """Return the C function `name` of the ICU version that icu4py has loaded. Qt may have loaded another version."""
    import icu4py
    import icu4py.messageformat  # Loads both ICU libraries.

    symbol = f"{name}_{icu4py.icu_version_info[0]}"
    for path in ctypes.util.dllist():
        if _LIBRARY_NAME_PATTERN.match(PurePath(path).name) and hasattr(library := ctypes.CDLL(path), symbol):
            function = library[symbol]
            function.restype, function.argtypes = _SIGNATURES[name]
            return function
    raise SensetagError(f"The ICU library of icu4py has no function {symbol}. Reinstall icu4py from its wheel.")


def _call_with_status(name: str, *arguments: object) -> Any:
    """Call a function whose last parameter is a `UErrorCode`, and raise `ValueError` if it reports an error."""
    status = c_int32()
    result = _load_function(name)(*arguments, byref(status))
    if status.value > 0:
        raise ValueError(f"{name} failed with UErrorCode {status.value}")
    return result


def _encode_utf16(text: str) -> tuple[bytes, int]:
    """Return `text` in UTF-16, and its length in code units."""
    data = text.encode("utf-16-le", "surrogatepass")
    return data, len(data) // _UTF16_UNIT_SIZE


def _decode_utf16(buffer: ctypes.Array[ctypes.c_char], unit_count: int) -> str:
    return ctypes.string_at(buffer, unit_count * _UTF16_UNIT_SIZE).decode("utf-16-le", "surrogatepass")


def convert_to_locale_id(tag: str) -> bytes:
    """Return ICU's locale id for a BCP 47 `tag`: `de-u-co-phonebk` gives `de@collation=phonebook`."""
    buffer = ctypes.create_string_buffer(_NAME_CAPACITY + 2 * len(tag))
    _call_with_status("uloc_forLanguageTag", tag.encode(), buffer, len(buffer), None)
    return buffer.value


def lowercase_text(text: str, locale_id: bytes) -> str:
    """Return `text` in lower case, by the rules of `locale_id`."""
    data, unit_count = _encode_utf16(text)
    capacity = _MAX_LOWERCASE_EXPANSION * unit_count + 1
    buffer = ctypes.create_string_buffer(capacity * _UTF16_UNIT_SIZE)
    result_length = _call_with_status("u_strToLower", buffer, capacity, data, unit_count, locale_id)
    return _decode_utf16(buffer, result_length)


def is_locale_right_to_left(locale_id: bytes) -> bool:
    """Return whether the script of `locale_id`, or else its likely script, is written from right to left."""
    return bool(_load_function("uloc_isRightToLeft")(locale_id))


def list_language_codes() -> list[str]:
    """Return the ISO 639 codes that ICU knows."""
    null_terminated_codes = _load_function("uloc_getISOLanguages")()
    return [code.decode() for code in itertools.takewhile(bool, null_terminated_codes)]


def get_language_name(code: str, display_code: str = "en") -> str:
    """Return the name of the language `code` in the language `display_code`, or `code` if CLDR has none."""
    buffer = ctypes.create_string_buffer(_NAME_CAPACITY * _UTF16_UNIT_SIZE)
    length = _call_with_status("uloc_getDisplayLanguage", code.encode(), display_code.encode(), buffer, _NAME_CAPACITY)
    return _decode_utf16(buffer, length)


def get_script_name(character: str) -> str:
    """Return the value of the Script property of `character`, such as `Latin`."""
    script_code = _call_with_status("uscript_getScript", ord(character))
    return _load_function("uscript_getName")(script_code).decode()


class Collator:
    """A locale's collator. It is thread-safe, and stays open until the process ends."""

    def __init__(self, locale_id: bytes) -> None:
        try:
            self._handle = _call_with_status("ucol_open", locale_id)
        except ValueError:
            # ICU rejects an unknown collation setting, such as `-u-kf-xyz`.
            locale_without_settings, _, _ = locale_id.partition(b"@")
            self._handle = _call_with_status("ucol_open", locale_without_settings)
        self._write_sort_key = _load_function("ucol_getSortKey")

    def build_sort_key(self, text: str) -> bytes:
        """Return bytes that compare as `text` collates."""
        data, unit_count = _encode_utf16(text)
        capacity = 4 * unit_count + 16
        while True:
            buffer = ctypes.create_string_buffer(capacity)
            required_capacity = self._write_sort_key(self._handle, data, unit_count, buffer, capacity)
            if required_capacity <= capacity:
                return buffer.value
            capacity = required_capacity

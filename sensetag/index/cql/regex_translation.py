"""Translate a regular expression from PCRE's syntax, which CQP uses, to one that RE2 and the `regex` module share.

Classes become Unicode properties, and case-insensitivity is applied to each atom, so the result depends on the
defaults of neither engine. RE2 rejects the results that need backtracking, such as look-arounds and back-references.
"""

import re
import string
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sensetag.index.cql.regex_classes import (
    CHARACTER_BY_ESCAPE,
    CLASS_BY_ESCAPE,
    CLASS_BY_POSIX_NAME,
    CLASS_BY_SPECIAL_PROPERTY,
    WORD_CLASS,
)

MAX_GROUP_DEPTH = 40
_WILDCARDS_PER_UNICODE_CLASS = 5

_WORD = f"[{WORD_CLASS}]"
_WORD_START = f"(?<!{_WORD})(?={_WORD})"
_WORD_END = f"(?<={_WORD})(?!{_WORD})"
_TRANSLATION_BY_SYMBOL = {
    "^": "^",
    "$": "$",
    r"\A": "^",
    r"\G": "^",
    r"\Z": "$",
    r"\z": "$",
    r"\K": "",
    r"\b": f"(?:{_WORD_START}|{_WORD_END})",
    r"\B": f"(?!{_WORD_START}|{_WORD_END})",
    "[[:<:]]": _WORD_START,
    "[[:>:]]": _WORD_END,
    ".": ".",
    r"\N": ".",
    r"\X": r"\X",
    r"\R": f"[{CLASS_BY_ESCAPE['v']}]",
}
_SYMBOL_PATTERN = "|".join(map(re.escape, _TRANSLATION_BY_SYMBOL))
_QUANTIFIER_PATTERN = r"(?P<counts>[?*+]|\{(?P<min_count>\d{1,9})(?:,(?P<max_count>\d{0,9}))?\})[?+]?"
_GROUP_START_PATTERN = r"\((?:\?(?:[:>=!|]|<[=!]|P?<(?P<name>\w+)>|'(?P<quoted_name>\w+)')|(?![?*]))"
_BACK_REFERENCE_PATTERN = r"\\([1-9]\d?)(?!\d)|\\g(\d+)|\\[gk]\{(\w+)\}|\\k[<'](\w+)[>']|\(\?P=(\w+)\)"
_CODE_POINT_PATTERN = (
    r"\\x\{(?P<hex>[\dA-Fa-f]+)\}|\\x(?P<short_hex>[\dA-Fa-f]{1,2})"
    r"|\\o\{(?P<octal>[0-7]+)\}|\\(?P<short_octal>[0-7]{1,3})"
)


class RegexSyntaxError(ValueError):
    """A regular expression is invalid, or uses a construct that is not supported."""


class TranslatedRegex(NamedTuple):
    """The translation of a regular expression, or of a part of one."""

    text: str
    wildcard_count: int = 0
    """The dots, classes and quantifiers once counted repeats are expanded. RE2's running time grows with it."""
    first_atoms: tuple[str, ...] | None = None
    """Expressions of which one matches the first character of every match. None if they are not known."""


@dataclass
class _CharacterSet:
    """The members of a bracket expression, by how case-insensitivity applies to them."""

    ranges: list[tuple[str, str]] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    negated_classes: list[str] = field(default_factory=list)

    def add_class(self, content: str, is_negated: bool) -> None:
        """Add the class with `content`, or its complement."""
        if is_negated:
            self.negated_classes.append(content)
        else:
            self.classes.append(content)


def _escape_character(character: str) -> str:
    if character in string.punctuation and character != "_":
        return "\\" + character
    if character < " ":
        return f"\\x{ord(character):02x}"
    return character


def _format_range(first: str, last: str) -> str:
    if first == last:
        return _escape_character(first)
    return f"{_escape_character(first)}-{_escape_character(last)}"


def _expand_quoted_text(regex: str) -> str:
    r"""Replace each `\Q...\E` in `regex` with its escaped content."""

    def expand_escape(escape: re.Match[str]) -> str:
        if escape[1] is not None:
            return re.escape(escape[1])
        return "" if escape[0] == r"\E" else escape[0]

    return re.sub(r"\\Q(.*?)(?:\\E|\Z)|\\.", expand_escape, regex, flags=re.DOTALL)


class _Translator:
    """A recursive-descent parser that translates as it reads."""

    def __init__(self, regex: str, ignore_case: bool, case_variants: Mapping[str, str], is_relaxed: bool) -> None:
        self._is_relaxed = is_relaxed
        self._regex = _expand_quoted_text(regex)
        self._offset = 0
        self._depth = 0
        self._flags = {"i"} if ignore_case else set()
        self._case_variants = case_variants

    def translate_regex(self) -> TranslatedRegex:
        translation = self._read_alternation()
        if self._offset < len(self._regex):
            raise RegexSyntaxError(r"unexpected ). Write \) for the character")
        return translation

    def _consume(self, pattern: str) -> re.Match[str] | None:
        """Advance past `pattern` if it matches at the current offset, and return the match."""
        match = re.compile(pattern, re.DOTALL).match(self._regex, self._offset)
        if match:
            self._offset = match.end()
        return match

    def _choose_text(self, exact_text: str, relaxed_text: str) -> str:
        return relaxed_text if self._is_relaxed else exact_text

    def _skip_comments(self) -> None:
        self._consume(r"(?:\(\?#[^)]*\)|\s|#.*)*" if "x" in self._flags else r"(?:\(\?#[^)]*\))*")

    def _read_alternation(self) -> TranslatedRegex:
        branches = [self._read_sequence()]
        while self._consume(r"\|"):
            branches.append(self._read_sequence())
        first_atoms = None
        if all(branch.first_atoms for branch in branches):
            first_atoms = tuple(atom for branch in branches for atom in branch.first_atoms or ())
        text = "|".join(branch.text for branch in branches)
        return TranslatedRegex(text, sum(branch.wildcard_count for branch in branches), first_atoms)

    def _read_sequence(self) -> TranslatedRegex:
        parts = []
        self._skip_comments()
        while not self._consume(r"(?=[|)]|\Z)"):
            if flags := self._consume(r"\(\?([a-zA-Z]*(?:-[a-zA-Z]+)?)\)"):
                self._apply_flags(flags[1])
            else:
                parts.append(self._read_quantified_atom())
            self._skip_comments()
        first_atoms = parts[0].first_atoms if parts else None
        text = "".join(part.text for part in parts)
        return TranslatedRegex(text, sum(part.wildcard_count for part in parts), first_atoms)

    def _apply_flags(self, flags: str) -> None:
        # Of the valid flags, only `i` and `x` affect whether a value without line breaks matches as a whole.
        if set(flags) - set("imsxU-"):
            raise RegexSyntaxError(f"(?{flags}) is not supported")
        enabled_flags, _, disabled_flags = flags.partition("-")
        self._flags = (self._flags | set(enabled_flags)) - set(disabled_flags)

    def _read_quantified_atom(self) -> TranslatedRegex:
        if quantifier := self._consume(_QUANTIFIER_PATTERN):
            symbol = quantifier[0][0]
            raise RegexSyntaxError(f"{symbol} has nothing to repeat. Write \\{symbol} for the character, or .* for any")
        atom = self._read_atom()
        self._skip_comments()
        quantifier = self._consume(_QUANTIFIER_PATTERN)
        if quantifier is None:
            return atom
        min_count = int(quantifier["min_count"] or quantifier[0].startswith("+"))
        copy_count = int(quantifier["max_count"] or quantifier["min_count"] or 1)
        if copy_count < min_count:
            raise RegexSyntaxError(f"the numbers in {quantifier[0]} are out of order")
        return TranslatedRegex(
            text=f"(?:{atom.text}){self._choose_text(quantifier[0], quantifier['counts'])}",
            wildcard_count=(atom.wildcard_count + 1) * copy_count,
            first_atoms=atom.first_atoms if min_count else None,
        )

    def _read_atom(self) -> TranslatedRegex:
        if symbol := self._consume(_SYMBOL_PATTERN):
            text = _TRANSLATION_BY_SYMBOL[symbol[0]]
            is_word_boundary = _WORD in text
            return TranslatedRegex(self._choose_text(text, "") if is_word_boundary else text, wildcard_count=1)
        if reference := self._consume(_BACK_REFERENCE_PATTERN):
            text = self._apply_case_flag(f"\\g<{reference[reference.lastindex or 0]}>")
            return TranslatedRegex(self._choose_text(text, ".*"), wildcard_count=1)
        if self._consume(r"(?=\()"):
            return self._read_group()
        if posix_class := self._consume(r"\[:\^?[a-z]+:\]"):
            raise RegexSyntaxError(f"a POSIX class needs two pairs of brackets: [{posix_class[0]}]")
        if bracket := self._consume(r"\[\^?"):
            return self._read_bracket_expression(is_negated=bracket[0].endswith("^"))
        members = _CharacterSet()
        if self._read_class_escape(members):
            return self._format_character_set(members)
        character = self._read_character()
        if "i" in self._flags and character in self._case_variants:
            text = f"[{self._case_variants[character]}]"
        else:
            text = self._apply_case_flag(_escape_character(character))
        return TranslatedRegex(text, first_atoms=(text,))

    def _apply_case_flag(self, text: str) -> str:
        return f"(?i:{text})" if "i" in self._flags else text

    def _read_group(self) -> TranslatedRegex:
        outer_flags = self._flags
        if start := self._consume(_GROUP_START_PATTERN):
            name = start["name"] or start["quoted_name"]
            opening = f"(?P<{name}>" if name else start[0]
        elif start := self._consume(r"\(\?([a-zA-Z-]+):"):
            self._apply_flags(start[1])
            opening = "(?:"
        else:
            construct = self._regex[self._offset : self._offset + 3]
            raise RegexSyntaxError(f"{construct}…) is not supported: conditionals, recursion and verbs are not")
        self._depth += 1
        if self._depth > MAX_GROUP_DEPTH:
            raise RegexSyntaxError(f"groups may nest {MAX_GROUP_DEPTH} deep at most")
        content = self._read_alternation()
        if not self._consume(r"\)"):
            raise RegexSyntaxError(r"missing ). Write \( for the character")
        self._depth -= 1
        self._flags = outer_flags
        text = f"{opening}{content.text})"
        is_lookaround = opening.endswith(("=", "!"))
        if is_lookaround:
            return TranslatedRegex(self._choose_text(text, ""), content.wildcard_count)
        return content._replace(text=self._choose_text(text, f"(?:{content.text})"))

    def _read_class_escape(self, members: _CharacterSet) -> bool:
        r"""Add an escape such as `\w` or `\p{Lu}` to `members`. Return whether there was one."""
        if escape := self._consume(r"\\([dhsvwDHSVW])"):
            members.add_class(CLASS_BY_ESCAPE[escape[1].lower()], is_negated=escape[1].isupper())
        elif escape := self._consume(r"\\([pP])(?:\{(\^?)([\w&=:]+)\}|([A-Z]))"):
            name = escape[3] or escape[4]
            content = CLASS_BY_SPECIAL_PROPERTY.get(name, f"\\p{{{name}}}")
            members.add_class(content, is_negated=(escape[1] == "P") != bool(escape[2]))
        return escape is not None

    def _read_posix_class(self, members: _CharacterSet) -> bool:
        """Add a class such as `[:alpha:]` to `members`. Return whether there was one."""
        posix_class = self._consume(r"\[([:.=])(\^?)(\w+)\1\]")
        if posix_class is None:
            return False
        name = posix_class[3]
        if posix_class[1] != ":" or name not in CLASS_BY_POSIX_NAME:
            raise RegexSyntaxError(f"there is no class {posix_class[0]}. Use one of: {', '.join(CLASS_BY_POSIX_NAME)}")
        if "i" in self._flags and name in ("lower", "upper"):
            name = "alpha"
        members.add_class(CLASS_BY_POSIX_NAME[name], is_negated=bool(posix_class[2]))
        return True

    def _read_character(self) -> str:
        if escape := self._consume(_CODE_POINT_PATTERN):
            group_name = escape.lastgroup or ""
            code_point = int(escape[group_name], 16 if group_name.endswith("hex") else 8)
            if code_point > sys.maxunicode or 0xD800 <= code_point <= 0xDFFF:
                raise RegexSyntaxError(f"{escape[0]} is not a Unicode character")
            return chr(code_point)
        if escape := self._consume(r"\\c([ -~])"):
            return chr(ord(escape[1].upper()) ^ 0x40)
        if escape := self._consume(r"\\([a-zA-Z])"):
            if escape[1] not in CHARACTER_BY_ESCAPE:
                raise RegexSyntaxError(f"the escape {escape[0]} is not supported. A code point is written \\x{{E9}}")
            return CHARACTER_BY_ESCAPE[escape[1]]
        character = self._consume(r"\\.|[^\\]")
        if character is None:
            raise RegexSyntaxError(r"it ends with \. Write \\ for the character")
        return character[0][-1]

    def _read_bracket_expression(self, is_negated: bool) -> TranslatedRegex:
        members = _CharacterSet()
        # A `]` is a member if it comes first.
        while True:
            if self._offset == len(self._regex):
                raise RegexSyntaxError(r"missing ]. Write \[ for the character")
            if self._consume(r"\\b"):
                members.ranges.append(("\b", "\b"))
            elif not self._read_posix_class(members) and not self._read_class_escape(members):
                members.ranges.append(self._read_range())
            if self._consume(r"\]"):
                return self._format_character_set(members, is_negated)

    def _read_range(self) -> tuple[str, str]:
        first = self._read_character()
        if not self._consume(r"-(?!\]|\Z|\\[dhsvwpDHSVWP]|\[:)"):
            return first, first
        last = self._read_character()
        if last < first:
            raise RegexSyntaxError(f"the range {first}-{last} is out of order")
        return first, last

    def _format_character_set(self, members: _CharacterSet, is_negated: bool = False) -> TranslatedRegex:
        """As in PCRE, case-insensitivity applies to the ranges of `members` and not to their classes."""
        exact_members = list(members.classes)
        folded_members = []
        for first, last in members.ranges:
            if "i" not in self._flags:
                exact_members.append(_format_range(first, last))
                continue
            exact_members += [variants for letter, variants in self._case_variants.items() if first <= letter <= last]
            if first != last or first not in self._case_variants:
                folded_members.append(_format_range(first, last))

        # Each part is a template, the content of a bracket expression, and whether that expression is negated.
        parts = [("{}", content, True) for content in members.negated_classes]
        if exact_members:
            parts.append(("{}", "".join(exact_members), False))
        if folded_members:
            parts.append(("(?i:{})", "".join(folded_members), False))
        wildcard_count = _WILDCARDS_PER_UNICODE_CLASS if members.classes or members.negated_classes else 1
        expressions = [
            template.format(f"[{content}]" if is_part_negated == is_negated else f"[^{content}]")
            for template, content, is_part_negated in parts
        ]
        if is_negated and len(expressions) > 1:
            # The complement of a union is the intersection of the complements.
            lookaheads = "".join(f"(?={expression})" for expression in expressions)
            return TranslatedRegex(self._choose_text(f"{lookaheads}.", expressions[0]), wildcard_count)
        text = f"(?:{'|'.join(expressions)})"
        return TranslatedRegex(text, wildcard_count, first_atoms=(text,))


def translate_regex(
    regex: str, ignore_case: bool, case_variants: Mapping[str, str], is_relaxed: bool = False
) -> TranslatedRegex:
    """Translate `regex`. Raise `RegexSyntaxError` if it is invalid.

    `case_variants` maps each letter whose case pair is specific to the language to all of its cases.
    With `is_relaxed`, the constructs that need backtracking are replaced, so that the result may match more strings.
    """
    return _Translator(regex, ignore_case, case_variants, is_relaxed).translate_regex()

"""Apply a language's own rules for lower case to lines, for code that otherwise knows only Unicode's default."""

from dataclasses import replace

from sensetag.language.rules import Language
from sensetag.records.text.lines import SPACE_SEPARATOR, Line


def lowercase_line(line: Line, language: Language) -> Line:
    """Return `line`, with its words and lemmas in lower case if `str.lower` would get them wrong in `language`."""
    if not language.has_special_casing:
        return line
    sentences = tuple(
        sentence._replace(words=language.lowercase(sentence.words), lemmas=language.lowercase(sentence.lemmas))
        for sentence in line.sentences
    )
    return replace(line, sentences=sentences)


def correct_default_lemmas(line: Line, language: Language) -> Line:
    """Return `line`, with each lemma that is only `str.lower` of its word replaced by the word's lower case."""
    if not language.has_special_casing:
        return line
    lemmas = [
        language.lowercase(word) if lemma == word.lower() else lemma
        for word, lemma in zip(line.words, line.lemmas, strict=True)
    ]
    sentences = []
    start = 0
    for sentence in line.sentences:
        sentences.append(sentence._replace(lemmas=SPACE_SEPARATOR.join(lemmas[start : start + sentence.length])))
        start += sentence.length
    return replace(line, sentences=tuple(sentences))

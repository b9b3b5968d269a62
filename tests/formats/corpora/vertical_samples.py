"""Build small vertical files."""

ROWS = [("The", "DT", "the"), ("cafés", "NNS", "café"), ("closed", "VBD", "close"), (".", ".", ".")]


def format_rows(rows, separator="\t"):
    """Return one line for each row, with no structure tags."""
    return "".join(separator.join(row) + "\n" for row in rows)


def build_vertical(rows=ROWS, separator="\t"):
    """Return one document with two sentences, each consisting of `rows`."""
    sentence = format_rows(rows, separator)
    return f'<text id="a" genre="news">\n<s>\n{sentence}</s>\n<s>\n{sentence}</s>\n</text>\n'

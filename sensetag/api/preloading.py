"""Import the core's slow modules before their first use. The window calls these on a background thread."""


def preload_rule_matcher() -> None:
    """Import the modules that match rules against lines."""
    import sensetag.index.line_tokens  # noqa: F401


def preload_corpus_index() -> None:
    """Import the modules that build and read a corpus index."""
    import sensetag.corpus.indexing  # noqa: F401

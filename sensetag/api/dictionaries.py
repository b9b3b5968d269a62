"""Discovery of the wordnets that can be a project's inventory."""

from pathlib import Path

from sensetag.files.sources import FileName
from sensetag.records.entries.wordnet import WordnetInfo


def wordnets(path: FileName | None = None, *, encoding: str | None = None) -> list[WordnetInfo]:
    """List the wordnets in a file or directory, or those installed with wn.

    Args:
        path: A file or directory, whose wordnets are the inventories `PATH#ID`. None lists the wordnets installed
            with wn, which are the inventories `wn:ID`.
        encoding: The files' encoding. None detects it.
    """
    from sensetag.inventory.wordnets import list_wordnet_choices

    source_path = None if path is None else Path(path)
    return list_wordnet_choices(source_path, encoding)

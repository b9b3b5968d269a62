"""The options that a reader of dictionaries or lines receives, and what it reports besides the content."""

from collections.abc import Container

from sensetag.files.sources import InputFile
from sensetag.formats.common.bad_rows import BadRowLog
from sensetag.language.rules import UNDETERMINED, Language, get_language
from sensetag.progress import Progress, ignore_progress
from sensetag.records.table_options import TableLayout, TableOptions


class ReadContext:
    """The state of reading one dictionary, or the files of one import. It remains valid after a reader has raised."""

    def __init__(self, options: TableOptions | None = None, max_entry_count: int | None = None) -> None:
        self.options = options or TableOptions()
        self.max_entry_count = max_entry_count
        """Set by a preview: a reader may stop after this many lemmas or lines, and then sets `is_truncated`."""
        self.is_truncated = False
        self.progress: Progress = ignore_progress
        self.language = ""
        """The tag that selects among a dictionary's languages or writing systems. Empty if it is not known."""
        self.companion_source: InputFile | None = None
        """A second file of the same dictionary: the ranges of a LIFT file."""
        self.stored_line_ids: Container[str] = ()
        """The ids of the lines whose text the project already has."""
        self.bad_rows = BadRowLog(self.options.skip_bad_rows)
        self.notes: list[str] = []
        self.layout = TableLayout()
        """The columns of the last table that was read."""
        self.offset_choices: dict[str, str] = {}
        """See `SourcePreview.offset_choices`."""

    def get_language(self, declared_tag: str = "") -> Language:
        """Return the rules of `language` or, if that is not known, of the language that the file declares."""
        language = get_language(self.language)
        return get_language(declared_tag) if language == UNDETERMINED else language

    def list_notes(self) -> list[str]:
        """Return the distinct `notes`, followed by the report of the skipped rows."""
        return [*dict.fromkeys(self.notes), *self.bad_rows.list_notes()]

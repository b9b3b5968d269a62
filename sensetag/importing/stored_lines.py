"""Look up the project's lines by id during an import."""

from sqlite_utils import Database

from sensetag.records.text.lines import Line
from sensetag.store.tables import line_states, line_table


class StoredLines:
    """The lines that the project had when the import began. A lemma's text is read when it is first needed."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.lemma_by_id = line_table.get_all_line_lemmas(db)
        """It includes the withdrawn lines, whose ids stay taken."""
        self.withdrawn_ids = set(line_states.get_withdrawn_line_ids(db))
        self._line_by_id: dict[str, Line] = {}

    def get_line(self, line_id: str) -> Line:
        """Return the text of a line in `lemma_by_id`, without its token attributes."""
        if line_id not in self._line_by_id:
            for line in line_table.get_text_only_lines(self._db, self.lemma_by_id[line_id]):
                self._line_by_id[line.id] = line
        return self._line_by_id[line_id]

    def is_present(self, line_id: str) -> bool:
        """Return whether the project has the line, and it is not withdrawn."""
        return line_id in self.lemma_by_id and line_id not in self.withdrawn_ids

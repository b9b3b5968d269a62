"""The methods of `Project` that show and correct its history."""

from sensetag.api.base import ProjectBase
from sensetag.records.history import Conflict, HistoryEntry


class HistoryMixin(ProjectBase):
    """List what was done, withdraw an import or a merge, and resolve conflicts between copies."""

    def history(self) -> list[HistoryEntry]:
        """Return who did what and when, the latest first: the lead's operations, and each person's tagging by day."""
        from sensetag.collaboration.history import list_history

        return list_history(self._workspace)

    def withdraw(self, entry_id: str) -> HistoryEntry:
        """Take all that an import or a merge added out of the project, and return its entry. Nothing is deleted.

        Args:
            entry_id: The `id` of an entry of `history`.
        """
        from sensetag.collaboration.history import withdraw_arrival

        return withdraw_arrival(self._workspace, entry_id)

    def reinstate(self, entry_id: str) -> HistoryEntry:
        """Reverse `withdraw`, and return the entry.

        Args:
            entry_id: The `id` of the withdrawn import or merge.
        """
        from sensetag.collaboration.history import reinstate_arrival

        return reinstate_arrival(self._workspace, entry_id)

    def conflicts(self) -> list[Conflict]:
        """Return the senses, settings and assignments that merged copies of the lead's file changed differently."""
        from sensetag.collaboration.history import list_conflicts

        return list_conflicts(self._workspace)

    def resolve_conflict(self, conflict_id: str, option_id: str) -> None:
        """Choose one copy's value.

        Args:
            conflict_id: The `id` of one of `conflicts`.
            option_id: The `id` of one of its `options`.
        """
        from sensetag.collaboration.history import resolve_conflict

        resolve_conflict(self._workspace, conflict_id, option_id)

"""A checklist of the document metadata values that define a subcorpus."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

_MAX_VALUES_PER_FIELD = 300

type MetadataFilter = tuple[str, str]
"""A metadata field's name, and a value of it."""


def _casefold_filter(metadata_filter: MetadataFilter) -> MetadataFilter:
    field_name, value = metadata_filter
    return field_name.casefold(), value.casefold()


def _list_filters(
    values_by_field: Mapping[str, Sequence[str]], active_filters: Sequence[MetadataFilter]
) -> list[MetadataFilter]:
    """Return the values of each field that has from 2 to `_MAX_VALUES_PER_FIELD`, then any other active filters."""
    filters: list[MetadataFilter] = []
    for field_name, values in values_by_field.items():
        if 1 < len(values) <= _MAX_VALUES_PER_FIELD:
            filters.extend((field_name, value) for value in values)
    listed_keys = {_casefold_filter(metadata_filter) for metadata_filter in filters}
    for metadata_filter in active_filters:
        if _casefold_filter(metadata_filter) not in listed_keys:
            filters.append(metadata_filter)
    return filters


class SubcorpusList(QListWidget):
    """Lists the values in `values_by_field`, with those in `active_filters` checked, ignoring case."""

    def __init__(self, values_by_field: Mapping[str, Sequence[str]], active_filters: Sequence[MetadataFilter]) -> None:
        super().__init__()
        self.setAccessibleName("Subcorpus")
        self._filters = _list_filters(values_by_field, active_filters)
        active_keys = {_casefold_filter(metadata_filter) for metadata_filter in active_filters}
        for field_name, value in self._filters:
            item = QListWidgetItem(f"{field_name}: {value}")
            is_active = _casefold_filter((field_name, value)) in active_keys
            item.setCheckState(Qt.CheckState.Checked if is_active else Qt.CheckState.Unchecked)
            self.addItem(item)

    @property
    def checked_filters(self) -> list[MetadataFilter]:
        """The filters whose items are checked, in list order."""
        filters = []
        for row_index, metadata_filter in enumerate(self._filters):
            if self.item(row_index).checkState() == Qt.CheckState.Checked:
                filters.append(metadata_filter)
        return filters

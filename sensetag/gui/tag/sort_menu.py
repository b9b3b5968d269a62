"""The menu of sort orders, and their labels."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from sensetag.gui.tag.desk import Desk
from sensetag.records.desk import SortOrder

ATTRIBUTE_LABELS = {"word": "word", "lemma": "lemma", "pos": "tag"}
"""The label of each token attribute that lines can be sorted on."""

_SORT_SPECS = ("random", "L3", "L2", "L1", "keyword", "R1", "R2", "R3", "sense")
_KINDS_WITHOUT_ATTRIBUTE = ("random", "sense")


def format_sort_order(order: SortOrder, is_right_to_left: bool) -> str:
    """Return the label of `order`, as in "Right 2, lemma". It names the side on which that context is painted."""
    match order.kind:
        case "L" | "R":
            side = "Right" if (order.kind == "L") == is_right_to_left else "Left"
            label = f"{side} {order.distance}"
        case _:
            label = order.kind.title()
    if order.attribute != "word":
        label += f", {ATTRIBUTE_LABELS[order.attribute]}"
    return label


class SortMenu(QMenu):
    """Lists the sort orders, with the desk's current one checked."""

    def __init__(self, desk: Desk, parent: QWidget) -> None:
        super().__init__(parent)
        self._desk = desk
        self.aboutToShow.connect(self._rebuild_actions)

    def _rebuild_actions(self) -> None:
        current_order = SortOrder.parse_spec(self._desk.order)
        self.clear()
        for order in map(SortOrder.parse_spec, _SORT_SPECS):
            label = format_sort_order(order, self._desk.lines.is_right_to_left)
            attribute = order.attribute if order.kind in _KINDS_WITHOUT_ATTRIBUTE else current_order.attribute
            self._add_order_action(label, order._replace(attribute=attribute), current_order)
        if current_order.kind not in _KINDS_WITHOUT_ATTRIBUTE:
            self.addSeparator()
            for attribute, label in ATTRIBUTE_LABELS.items():
                self._add_order_action(f"By {label}", current_order._replace(attribute=attribute), current_order)

    def _add_order_action(self, label: str, order: SortOrder, current_order: SortOrder) -> None:
        action = self.addAction(label, partial(self._desk.sort_lines, str(order)))
        action.setCheckable(True)
        action.setChecked(order == current_order)

"""Contrast in the dark theme."""

from itertools import product

import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QFileDialog, QListView, QRadioButton

from sensetag.gui.common import theme
from sensetag.gui.common.widgets import create_panel, create_vbox


@pytest.mark.parametrize("button_class", [QCheckBox, QRadioButton])
def test_dark_theme_draws_unchecked_indicator_lighter_than_border(qapp, qtbot, themed, button_class):
    theme.apply_theme(qapp, dark=True)
    try:
        panel = create_panel(create_vbox(button_class()))
        qtbot.addWidget(panel)
        image = panel.grab().toImage()
    finally:
        theme.apply_theme(qapp, dark=False)
    pixel_positions = product(range(image.width()), range(image.height()))
    max_lightness = max(image.pixelColor(x, y).lightness() for x, y in pixel_positions)
    assert max_lightness > QColor(theme.DARK_THEME.border).lightness()


def test_file_dialog_sidebar_has_the_theme_background(qtbot, themed):
    dialog = QFileDialog()
    qtbot.addWidget(dialog)
    dialog.setOption(QFileDialog.Option.DontUseNativeDialog)
    dialog.show()
    image = dialog.findChild(QListView, "sidebar").grab().toImage()
    assert image.pixelColor(10, image.height() - 10).name().upper() == theme.get_theme_colours().base

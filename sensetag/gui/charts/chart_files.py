"""Save a chart as PNG or PDF, always in the light theme."""

from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtWidgets import QApplication

from sensetag.errors import SensetagError
from sensetag.files.atomic_write import replace_atomically
from sensetag.gui.charts.chart_widget import ChartWidget
from sensetag.gui.common import theme
from sensetag.records.charts import Chart

_WIDTH = 780
_HEIGHT = 460
_PNG_SCALE = 3
_LAYOUT_PASS_COUNT = 2


def _create_offscreen_widget(chart: Chart, pen_scale: int) -> ChartWidget:
    widget = ChartWidget(chart.name, theme.LIGHT_THEME, pen_scale=pen_scale)
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.resize(_WIDTH, _HEIGHT)
    widget.draw_chart(chart)
    widget.show()
    # An axis measures its labels only when it is painted.
    for _ in range(_LAYOUT_PASS_COUNT):
        widget.grab()
        QApplication.sendPostedEvents(widget.getPlotItem())
    return widget


def _paint_chart(widget: ChartWidget, device: QImage | QPdfWriter, scale: int) -> None:
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        export_options = {"antialias": True, "resolutionScale": scale, "painter": painter}
        for item in widget.scene().items():
            if isinstance(item, pg.GraphicsItem):
                item.setExportMode(True, export_options)
        target_rect = QRectF(0, 0, _WIDTH * scale, _HEIGHT * scale)
        widget.scene().render(painter, target_rect, widget.sceneRect())


def _write_pdf(widget: ChartWidget, buffer: QBuffer) -> None:
    dots_per_inch = widget.logicalDpiX()
    writer = QPdfWriter(buffer)
    writer.setResolution(dots_per_inch)
    writer.setPageSize(QPageSize(QSizeF(_WIDTH, _HEIGHT) / dots_per_inch, QPageSize.Unit.Inch))
    writer.setPageMargins(QMarginsF())
    _paint_chart(widget, writer, scale=1)


def _write_png(widget: ChartWidget, buffer: QBuffer) -> None:
    image = QImage(_WIDTH * _PNG_SCALE, _HEIGHT * _PNG_SCALE, QImage.Format.Format_RGB32)
    image.fill("white")
    _paint_chart(widget, image, scale=_PNG_SCALE)
    image.save(buffer, "PNG")  # type: ignore[call-overload]


def save_chart_image(chart: Chart, path: Path) -> None:
    """Write `chart` to `path`. Raise `SensetagError` unless the suffix is .png or .pdf."""
    suffix = path.suffix.lower()
    if suffix not in (".png", ".pdf"):
        raise SensetagError(f"A plot is saved as .png or .pdf, and its data as .csv; not as {path.name}.")
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".pdf":
        widget = _create_offscreen_widget(chart, pen_scale=1)
        _write_pdf(widget, buffer)
    else:
        widget = _create_offscreen_widget(chart, pen_scale=_PNG_SCALE)
        _write_png(widget, buffer)
    widget.hide()
    widget.deleteLater()
    with replace_atomically(path) as temporary_path:
        temporary_path.write_bytes(buffer.data().data())

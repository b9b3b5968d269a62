"""The public `save_chart`. Qt is imported only when an image is saved."""

import sys
from pathlib import Path

from sensetag.api import write_csv
from sensetag.files.sources import FileName
from sensetag.gui.common.qt_loader import get_application
from sensetag.records.charts import Chart


def save_chart(chart: Chart, path: FileName) -> None:
    """Save a chart as an image, or its data as CSV. No display is needed.

    Args:
        chart: The chart to save.
        path: The output file. Its suffix selects the format: `.png`, `.pdf` or `.csv`.
    """
    if Path(path).suffix.lower() == ".csv":
        write_csv(chart.to_rows(), path)
        return
    if sys.platform in ("win32", "darwin"):
        get_application()
    else:
        get_application("-platform", "offscreen")

    from sensetag.gui.charts.chart_files import save_chart_image

    save_chart_image(chart, Path(path))

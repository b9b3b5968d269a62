"""Convert the SVG icon to the icon formats of Windows and macOS.

Usage: python packaging/icons.py SVG_PATH OUTPUT_DIRECTORY
"""

import sys
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

ICON_SIZE_PIXELS = 1024


def render_svg(svg_path: str) -> Image.Image:
    """Return the image at `svg_path` as a square bitmap with a transparent background."""
    canvas = QImage(ICON_SIZE_PIXELS, ICON_SIZE_PIXELS, QImage.Format.Format_RGBA8888)
    canvas.fill(0)
    with QPainter(canvas) as painter:
        QSvgRenderer(svg_path).render(painter)
    return Image.frombytes("RGBA", (ICON_SIZE_PIXELS, ICON_SIZE_PIXELS), bytes(canvas.constBits()))


def main() -> None:
    """Write both icon files to the directory named on the command line."""
    image = render_svg(sys.argv[1])
    output_directory = Path(sys.argv[2])
    output_directory.mkdir(parents=True, exist_ok=True)
    image.save(output_directory / "sensetag.ico")
    image.save(output_directory / "sensetag.icns")


if __name__ == "__main__":
    main()

"""PyInstaller's own hook, less the plugins for kiosks and the one that would bring in all of GTK."""

import re

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

UNUSED = re.compile(r"gtk|eglfs|minimal|linuxfb|vnc|vkkhr|evdev|tuio|tiff|webp|opengl32sw")

hiddenimports, binaries, datas = add_qt6_dependencies(__file__)
binaries = [
    (source, destination) for source, destination in binaries if not UNUSED.search(re.split(r"[/\\]", source)[-1])
]

"""Garbage collection and module preloading, done between the user's actions in steps too short to notice."""

import gc
import sys
import threading
from collections.abc import Sequence
from types import ModuleType

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from sensetag.api.preloading import preload_corpus_index, preload_rule_matcher
from sensetag.gui.shell.views import ViewName, import_view_class

_COLLECTION_INTERVAL_MS = 50
_YOUNG_OBJECT_THRESHOLD = 2000
_PARTIAL_COLLECTIONS_PER_FULL = 300
_MAX_SMALL_HEAP_BLOCKS = 400_000
"""A full collection is imperceptible while fewer blocks than this have been allocated since start-up."""
_MIN_INACTIVE_TICKS = 100

_PRELOAD_DELAY_MS = 1000
_PRELOAD_STEP_INTERVAL_MS = 120


def _start_main_thread_collection(application: QApplication) -> None:
    """Replace automatic garbage collection with a timer on the main thread.

    Python collects on whichever thread allocates, but a Qt object must be destroyed on its own thread. The timer fires
    often, so that each collection is short. A full collection of a large heap waits until the application is inactive.
    """
    gc.disable()
    gc.freeze()
    frozen_block_count = sys.getallocatedblocks()
    inactive_tick_count = 0

    def can_collect_unnoticed() -> bool:
        if inactive_tick_count > _MIN_INACTIVE_TICKS:
            return True
        return sys.getallocatedblocks() - frozen_block_count < _MAX_SMALL_HEAP_BLOCKS

    def collect_garbage() -> None:
        nonlocal inactive_tick_count
        young_object_count, _, partial_collection_count = gc.get_count()
        if application.applicationState() == Qt.ApplicationState.ApplicationActive:
            inactive_tick_count = 0
        else:
            inactive_tick_count += 1
        if partial_collection_count > _PARTIAL_COLLECTIONS_PER_FULL and can_collect_unnoticed():
            gc.collect(generation=2)
        elif young_object_count > _YOUNG_OBJECT_THRESHOLD:
            gc.collect(generation=1)

    timer = QTimer(application)
    timer.timeout.connect(collect_garbage)
    timer.start(_COLLECTION_INTERVAL_MS)


def preload_modules() -> None:
    """Import what rules, the views and their plots need. This creates no Qt object, so it is safe on any thread."""
    preload_rule_matcher()
    for view_name in ViewName:
        import_view_class(view_name)
    preload_corpus_index()


def _preload_qt_classes(application: QApplication, qt_modules: Sequence[ModuleType]) -> None:
    """Create every class of `qt_modules`, one module per timer step, then start `preload_modules` on a thread.

    Importing pyqtgraph accesses every Qt class. PySide creates each on first access, which belongs on the main thread.
    """
    if not qt_modules:
        threading.Thread(target=preload_modules, name="imports").start()
        return
    qt_module, *remaining_modules = qt_modules
    for attribute_name in dir(qt_module):
        getattr(qt_module, attribute_name)
    QTimer.singleShot(
        _PRELOAD_STEP_INTERVAL_MS, application, lambda: _preload_qt_classes(application, remaining_modules)
    )


def start_idle_tasks(application: QApplication) -> None:
    """Start periodic garbage collection, and schedule the preloading of modules."""
    _start_main_thread_collection(application)
    qt_modules = (QtCore, QtGui, QtWidgets)
    QTimer.singleShot(_PRELOAD_DELAY_MS, application, lambda: _preload_qt_classes(application, qt_modules))

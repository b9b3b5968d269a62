"""Load Qt on demand. Importing this module does not import Qt."""

from typing import TYPE_CHECKING

from sensetag.errors import SensetagError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

MISSING_LIBRARY_REMEDY = (
    "Install the system libraries that docs/installing.md lists, or run `make run` in sensetag's source directory."
)


def get_application(*qt_arguments: str) -> QApplication:
    """Return the application object, creating it with `qt_arguments` if there is none.

    Raise `SensetagError` if Qt cannot be imported.
    """
    try:
        from PySide6.QtWidgets import QApplication

        from sensetag.gui.common.application import Application
    except ImportError as error:
        raise SensetagError(f"Qt cannot be loaded: {error}. {MISSING_LIBRARY_REMEDY}") from error
    application = QApplication.instance()
    if isinstance(application, QApplication):
        return application
    return Application(*qt_arguments)

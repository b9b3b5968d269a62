"""The main window, the project page and their commands."""

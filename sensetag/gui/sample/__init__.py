"""The Sample view."""

"""The steps that run at the start and at the end of every write transaction on a project file."""

from sqlite_utils import Database

from sensetag.store.log import change_tracking, operations


def begin_write(db: Database) -> None:
    """Start to track changes to what the lead controls."""
    change_tracking.start_tracking(db)


def finish_write(db: Database) -> None:
    """Log the changes that the transaction has not logged itself."""
    operations.log_operation(db)

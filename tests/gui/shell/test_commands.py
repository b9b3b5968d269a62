"""The command table and its handlers."""

from collections import Counter

from sensetag.gui.common.command_names import CommandName
from sensetag.gui.shell.commands import COMMANDS, Scope


def list_command_names(*scopes):
    return {command.name for command in COMMANDS if command.scope in scopes}


def test_command_table_has_one_row_per_command():
    assert Counter(command.name for command in COMMANDS) == Counter(CommandName)


def test_command_shortcuts_are_unique():
    keys = []
    for command in COMMANDS:
        keys.extend(command.keys)
    assert len(keys) == len(set(keys))


def test_every_command_has_exactly_one_handler(annotator):
    window = annotator.window
    owners = (window, window.recovery, window.page, window.page.pack_commands, annotator.tag_view)
    handler_counts = Counter()
    for owner in owners:
        handler_counts.update(owner.command_handlers.keys())
    assert handler_counts == Counter(CommandName)

    handlers = window.collect_command_handlers()
    assert handlers.keys() == set(CommandName)
    assert all(callable(handler) for handler in handlers.values())


def test_desk_handles_exactly_the_desk_commands(annotator):
    assert annotator.tag_view.command_handlers.keys() == list_command_names(Scope.DESK, Scope.LINES)


def test_welcome_page_has_handlers_for_commands_that_need_no_project(user):
    user.launch_app()
    assert user.window.collect_command_handlers().keys() >= list_command_names(Scope.ALWAYS)

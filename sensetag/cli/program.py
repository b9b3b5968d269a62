"""The top-level command group: its help, its dispatch, and the conversion of exceptions to exit codes."""

import io
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from sensetag.cli import window
from sensetag.cli.common.arguments import expand_wildcards
from sensetag.cli.project_notices import print_project_notices
from sensetag.errors import BadRowError, SensetagError
from sensetag.files.protected_paths import track_inputs

_MAX_SUMMARY_LENGTH = 200
# The indent of a command's name in `--help`, the gap after it, and the right margin.
_HELP_PADDING = 6


class InternalError(click.ClickException):
    """An unexpected exception, which is logged and reported without a traceback."""

    exit_code = 70
    """EX_SOFTWARE. It lets scripts and tests distinguish a bug from invalid input."""

    def __init__(self, error: Exception) -> None:
        from sensetag.files import error_log

        log_path = error_log.log_error(error)
        if log_path:
            details = f"The details, for a bug report, are in {log_path}."
        else:
            details = error_log.format_error_report(error)
        first_line = f"{type(error).__name__}: {error}".splitlines()[0]
        summary = first_line[:_MAX_SUMMARY_LENGTH]
        super().__init__(f"Something went wrong inside sensetag ({summary}). What was saved before is safe. {details}")


class Program(click.Group):
    """A command group whose help lists its commands under headings."""

    def __init__(self, *, commands_by_heading: Mapping[str, Sequence[click.Command]], **options: Any) -> None:
        super().__init__(**options)
        self._commands_by_heading = commands_by_heading
        for commands in commands_by_heading.values():
            for command in commands:
                self.add_command(command)

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the command names in workflow order, not alphabetical order."""
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write one section for each heading. The summaries are aligned across all sections."""
        name_width = max(map(len, self.commands))
        summary_width = formatter.width - name_width - _HELP_PADDING
        for heading, commands in self._commands_by_heading.items():
            rows = []
            for command in commands:
                padded_name = f"{command.name:<{name_width}}"
                rows.append((padded_name, command.get_short_help_str(summary_width)))
            with formatter.section(heading):
                formatter.write_dl(rows)

    def main(self, args: Sequence[str] | None = None, *other_arguments: Any, **options: Any) -> Any:
        """Run the program. On Windows, first expand wildcards and encode redirected output as UTF-8."""
        if args is None and sys.platform == "win32":
            args = expand_wildcards(sys.argv[1:])
            # Redirected output would otherwise use the code page, which cannot encode most scripts.
            for stream in _list_text_streams():
                if not stream.isatty():
                    stream.reconfigure(encoding="utf-8")
        return super().main(args, *other_arguments, **options)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Open a file that is passed instead of a command, as a double click does.

        `sensetag-window` accepts any suffix, because an e-mail client may have renamed the file.
        """
        is_project_file = Path(args[0]).suffix.lower() == ".sensetag"
        if is_project_file or ctx.info_name == window.WINDOWED_PROGRAM_NAME:
            return "open", window.open_file, args
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command. A `SensetagError` exits with 1, and an unexpected exception with 70."""
        for stream in _list_text_streams():
            stream.reconfigure(errors="backslashreplace")
        try:
            with track_inputs(), print_project_notices():
                return super().invoke(ctx)
        except BadRowError as error:
            raise click.ClickException(self._format_bad_row_error(ctx, error)) from error
        except SensetagError as error:
            raise click.ClickException(str(error)) from error
        except click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError:
            raise
        except Exception as error:
            raise InternalError(error) from error

    def _format_bad_row_error(self, ctx: click.Context, error: BadRowError) -> str:
        """Return the message of `error`, followed by the option that skips the row if the command has it."""
        command = self.get_command(ctx, ctx.invoked_subcommand or "")
        if command and any(parameter.name == "skip_bad_rows" for parameter in command.params):
            return f"{error} To continue without it, pass --skip-bad-rows."
        return str(error)


def _list_text_streams() -> list[io.TextIOWrapper]:
    """Return those of stdout and stderr that can be reconfigured."""
    return [stream for stream in (sys.stdout, sys.stderr) if isinstance(stream, io.TextIOWrapper)]

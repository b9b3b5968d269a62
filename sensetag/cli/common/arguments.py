"""The arguments and options that several commands share, and their parsers."""

import glob
from collections.abc import Callable, Sequence

import click

from sensetag.records.gold import POLICIES

type CommandFunction = Callable[..., None]
type CommandDecorator = Callable[[CommandFunction], CommandFunction]
type MetadataPairs = tuple[tuple[str, str], ...]

POLICY_CHOICE = click.Choice(list(POLICIES))

project_argument = click.argument("project_path", metavar="PROJECT")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
annotator_option = click.option(
    "--annotator", required=True, metavar="NAME", help="The annotator. A new name is added to the project."
)
language_option = click.option("--language", metavar="TAG", help="The project's language, such as de or pt-BR.")
encoding_option = click.option("--encoding", help="The files' encoding, if it is detected wrongly.")
skip_bad_rows_option = click.option(
    "--skip-bad-rows", is_flag=True, help="Skip and report a row that cannot be read, instead of stopping."
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace existing files.")
coarse_option = click.option("--coarse", is_flag=True, help="Count each sense as its top ancestor.")
policy_option = click.option("--policy", type=POLICY_CHOICE, help="Use this gold policy instead of the project's.")
output_file_option = click.option("--out", "output_path", required=True, metavar="FILE", help="The output file.")
output_directory_option = click.option(
    "--out", "output_directory", required=True, metavar="FOLDER", help="The output directory."
)


def combine_options(*decorators: CommandDecorator) -> CommandDecorator:
    """Return one decorator that adds the options in the given order."""

    def add_options(function: CommandFunction) -> CommandFunction:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return add_options


def build_where_option(help_text: str) -> CommandDecorator:
    """Return the repeatable option `--where FIELD=VALUE`, whose value is `MetadataPairs`."""
    return click.option("--where", multiple=True, metavar="FIELD=VALUE", callback=_parse_metadata_pairs, help=help_text)


def _parse_metadata_pairs(context: click.Context, option: click.Parameter, texts: Sequence[str]) -> MetadataPairs:
    pairs = []
    for text in texts:
        field, separator, value = text.partition("=")
        if not separator:
            raise click.BadParameter(f"expected FIELD=VALUE, not {text!r}.")
        pairs.append((field.strip(), value.strip()))
    return tuple(pairs)


def parse_split(context: click.Context, option: click.Parameter, text: str | None) -> tuple[float, ...] | None:
    """Parse the proportions of train, dev and test, separated by commas, colons or slashes."""
    if not text:
        return None
    fields = text.replace(":", ",").replace("/", ",").split(",")
    try:
        return tuple(float(field) for field in fields)
    except ValueError:
        raise click.BadParameter(f"expected three numbers, such as 80,10,10, not {text!r}.") from None


def expand_wildcards(arguments: Sequence[str]) -> list[str]:
    """Expand `*` in file arguments, which a Windows shell leaves to the program.

    Click's own expansion is not used, because it would also expand a CQL pattern's brackets and a note's `$`.
    """
    expanded_arguments = []
    for argument in arguments:
        matches = []
        if "*" in argument and not argument.startswith("-"):
            pattern = argument.replace("[", "[[]")
            matches = sorted(glob.glob(pattern))  # noqa: PTH207
        expanded_arguments.extend(matches or [argument])
    return expanded_arguments

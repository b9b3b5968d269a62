"""Commands that list wordnets, and check and install the public data packages."""

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import json_option


@click.command("wordnets")
@click.argument("path", required=False)
@json_option
def list_wordnets(path: str | None, as_json: bool) -> None:
    """List the wordnets in PATH, or those installed with wn."""
    inventory_prefix = f"{path}#" if path else "wn:"
    rows = [
        {
            "inventory": f"{inventory_prefix}{wordnet.id}",
            "name": wordnet.name,
            "version": wordnet.version,
            "language": wordnet.language,
        }
        for wordnet in sensetag.wordnets(path)
    ]
    output.print_result(as_json, {"wordnets": rows}, rows or "There are none.")


def _list_missing_packages() -> list[str]:
    packages = sensetag.missing_data() + sensetag.missing_data(for_plain_text=True)
    return list(dict.fromkeys(packages))


@click.command("data")
@click.option("--download", is_flag=True, help="Download the missing packages.")
@click.option("--folder", "source_directory", metavar="FOLDER", help="Copy the packages from this directory.")
@json_option
def check_public_data(download: bool, source_directory: str | None, as_json: bool) -> None:
    """Check for or install WordNet, SemCor and the tagger.

    They are WordNet 3.0, SemCor and the English tagger from NLTK's data packages.
    """
    if source_directory:
        sensetag.use_data_folder(source_directory)
    if download and (packages_to_download := _list_missing_packages()):
        with output.show_progress() as progress:
            sensetag.download_data(packages_to_download, progress=progress)
    document = {
        "missing": sensetag.missing_data(),
        "missing_for_plain_text": sensetag.missing_data(for_plain_text=True),
    }
    missing_packages = _list_missing_packages()
    message = f"Missing: {', '.join(missing_packages)}" if missing_packages else "All are here."
    output.print_result(as_json, document, message)


COMMANDS = [list_wordnets, check_public_data]

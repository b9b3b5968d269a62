"""Commands with which the lead revises a lemma's senses."""

from collections.abc import Sequence

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import json_option, project_argument


@click.group("revise")
def revise_senses() -> None:
    """Revise a lemma's senses, keeping its tags. `undo --lead` reverses a step."""


@revise_senses.command("add")
@project_argument
@click.argument("lemma")
@click.argument("gloss")
@click.option("--name", default="", help="A short name for the sense.")
@json_option
def add_sense(project_path: str, lemma: str, gloss: str, name: str, as_json: bool) -> None:
    """Add a sense."""
    with sensetag.Project(project_path) as project:
        change = project.revise(lemma).add(gloss, name)
        output.print_change(change, as_json)


@revise_senses.command("reword")
@project_argument
@click.argument("lemma")
@click.argument("sense")
@click.option("--gloss", help="The new gloss.")
@click.option("--example", "examples", multiple=True, help="A new example. May be repeated.")
@json_option
def reword_sense(
    project_path: str, lemma: str, sense: str, gloss: str | None, examples: Sequence[str], as_json: bool
) -> None:
    """Change a sense's gloss or examples."""
    with sensetag.Project(project_path) as project:
        change = project.revise(lemma).reword(sense, gloss, examples or None)
        output.print_change(change, as_json)


@revise_senses.command("nest")
@project_argument
@click.argument("lemma")
@click.argument("sense")
@click.argument("parent", required=False)
@json_option
def nest_sense(project_path: str, lemma: str, sense: str, parent: str | None, as_json: bool) -> None:
    """Move a sense under another, or to the top level."""
    with sensetag.Project(project_path) as project:
        change = project.revise(lemma).nest(sense, parent)
        output.print_change(change, as_json)


@revise_senses.command("merge")
@project_argument
@click.argument("lemma")
@click.argument("sense")
@click.argument("into")
@json_option
def merge_sense(project_path: str, lemma: str, sense: str, into: str, as_json: bool) -> None:
    """Count one sense's tags as another's."""
    with sensetag.Project(project_path) as project:
        change = project.revise(lemma).merge(sense, into)
        output.print_change(change, as_json)


@revise_senses.command("split")
@project_argument
@click.argument("lemma")
@click.argument("sense")
@click.argument("glosses", nargs=-1, required=True)
@json_option
def split_sense(project_path: str, lemma: str, sense: str, glosses: Sequence[str], as_json: bool) -> None:
    """Replace a sense with several, and reopen its lines."""
    with sensetag.Project(project_path) as project:
        change = project.revise(lemma).split(sense, glosses)
        output.print_change(change, as_json)


@revise_senses.command("retire")
@project_argument
@click.argument("lemma")
@click.argument("sense")
@json_option
def retire_sense(project_path: str, lemma: str, sense: str, as_json: bool) -> None:
    """Stop offering a sense, and reopen its lines."""
    with sensetag.Project(project_path) as project:
        change = project.revise(lemma).retire(sense)
        output.print_change(change, as_json)


@revise_senses.command("approve")
@project_argument
@click.argument("lemma")
@click.argument("sense")
@json_option
def approve_sense(project_path: str, lemma: str, sense: str, as_json: bool) -> None:
    """Accept a sense that an annotator proposed."""
    with sensetag.Project(project_path) as project:
        change = project.revise(lemma).approve(sense)
        output.print_change(change, as_json)


@revise_senses.command("waiting")
@project_argument
@json_option
def list_proposed_senses(project_path: str, as_json: bool) -> None:
    """List the senses that annotators have proposed."""
    with sensetag.Project(project_path) as project:
        rows = [
            {"lemma": lemma, "id": sense.id, "gloss": sense.gloss, "author": sense.author}
            for lemma, sense in project.proposed_senses()
        ]
    output.print_result(as_json, {"senses": rows}, rows or "None is waiting.")


COMMANDS = [revise_senses]

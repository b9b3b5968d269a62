"""Commands on an annotator's pattern rules."""

from typing import Any

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import (
    annotator_option,
    json_option,
    output_directory_option,
    output_file_option,
    overwrite_option,
    project_argument,
)
from sensetag.cli.serializers.tagging import serialize_offer, serialize_rule_report, serialize_sketch_entry
from sensetag.records.formatting import format_count

_RULE_TABLE_COLUMNS = (
    "number", "enabled", "description", "sense", "matches", "waiting", "checked", "precision", "low", "high",
    "conflicts",
)  # fmt: skip

# A sketch does not depend on tags, but the sheet that computes it requires an annotator's name.
_PLACEHOLDER_ANNOTATOR = "nobody"


@click.group("rule")
def manage_rules() -> None:
    """Manage the pattern rules that propose senses."""


@manage_rules.command("add")
@project_argument
@click.argument("lemma")
@click.argument("pattern", metavar="CQL")
@click.argument("sense")
@annotator_option
@json_option
def add_rule(project_path: str, lemma: str, pattern: str, sense: str, annotator: str, as_json: bool) -> None:
    """Add a rule. Its matches are proposals until they are accepted."""
    with sensetag.Project(project_path) as project:
        sheet = project.sheet(lemma, annotator)
        sheet.add_rule(pattern, sense)
        match_count = len(sheet.matches(pattern))
    output.print_warnings(sheet.list_pattern_problems(pattern))
    rule_number = len(sheet.rules)
    document = {"matches": match_count, "number": rule_number, "id": sheet.rules[-1].id}
    output.print_result(as_json, document, f"Rule {rule_number} matches {format_count(match_count, 'line')}.")


@manage_rules.command("list")
@project_argument
@click.argument("lemma")
@annotator_option
@json_option
def list_rules(project_path: str, lemma: str, annotator: str, as_json: bool) -> None:
    """List a lemma's rules, in the order in which they apply."""
    with sensetag.Project(project_path) as project:
        sheet = project.sheet(lemma, annotator)
    json_rows = [serialize_rule_report(report) for report in sheet.rule_reports()]
    table_rows = []
    for row in json_rows:
        table_rows.append({column: row[column] for column in _RULE_TABLE_COLUMNS})
    output.print_result(as_json, {"rules": json_rows}, table_rows or "There are no rules.")


@manage_rules.command("discover")
@project_argument
@click.argument("lemma")
@click.option("--annotator", metavar="NAME", help="Also offer rules that this annotator's tags support.")
@json_option
def discover_rules(project_path: str, lemma: str, annotator: str | None, as_json: bool) -> None:
    """Sketch a lemma's recurring patterns, and offer rules."""
    with sensetag.Project(project_path) as project:
        sheet = project.sheet(lemma, annotator or _PLACEHOLDER_ANNOTATOR)
        sketch_rows = [serialize_sketch_entry(entry) for entry in sheet.sketch()]
        offers = sheet.offers() if annotator else []
    offer_rows = [serialize_offer(offer) for offer in offers]
    table_rows = [{**row, "log_dice": f"{row['log_dice']:5.2f}"} for row in sketch_rows]
    sections: list[output.Section] = [table_rows]
    if offer_rows:
        sections += ["\nOffered rules:", offer_rows]
    output.print_result(as_json, {"sketch": sketch_rows, "rules": offer_rows}, *sections)


@manage_rules.command("edit")
@project_argument
@click.argument("lemma")
@click.argument("rule_number", metavar="NUMBER")
@click.option("--pattern", metavar="CQL", help="The new pattern.")
@click.option("--sense", help="The new sense.")
@click.option("--on/--off", "enabled", default=None, help="Enable or disable the rule.")
@click.option("--move-to", "number", type=click.IntRange(1), metavar="NUMBER", help="The first matching rule applies.")
@annotator_option
@json_option
def edit_rule(project_path: str, lemma: str, rule_number: str, annotator: str, as_json: bool, **changes: Any) -> None:
    """Change, enable, disable or move a rule."""
    with sensetag.Project(project_path) as project:
        sheet = project.sheet(lemma, annotator)
        change = sheet.edit_rule(rule_number, **changes)
        if changes["pattern"]:
            output.print_warnings(sheet.list_pattern_problems(changes["pattern"]))
        output.print_change(change, as_json)


@manage_rules.command("accept")
@project_argument
@click.argument("lemma")
@click.argument("rule_number", required=False, metavar="[NUMBER]")
@annotator_option
@json_option
def accept_rule(project_path: str, lemma: str, rule_number: str | None, annotator: str, as_json: bool) -> None:
    """Accept the proposals of one rule, or of all rules."""
    with sensetag.Project(project_path) as project:
        change = project.sheet(lemma, annotator).accept_rule(rule_number)
        output.print_change(change, as_json)


@manage_rules.command("remove")
@project_argument
@click.argument("lemma")
@click.argument("rule_number", metavar="NUMBER")
@click.option("--take-back", "clear_tags", is_flag=True, help="Also clear the tags that were accepted from it.")
@annotator_option
@json_option
def remove_rule(
    project_path: str, lemma: str, rule_number: str, clear_tags: bool, annotator: str, as_json: bool
) -> None:
    """Remove a rule."""
    with sensetag.Project(project_path) as project:
        change = project.sheet(lemma, annotator).remove_rule(rule_number, clear_tags)
        output.print_change(change, as_json)


@manage_rules.command("export")
@project_argument
@output_file_option
@overwrite_option
@annotator_option
@json_option
def export_rules(project_path: str, output_path: str, overwrite: bool, annotator: str, as_json: bool) -> None:
    """Write all of an annotator's rules to a JSON file."""
    with sensetag.Project(project_path) as project:
        rule_count = project.export_rules(output_path, annotator, overwrite=overwrite)
    output.print_result(as_json, {"rules": rule_count}, f"Wrote {format_count(rule_count, 'rule')} to {output_path}.")


@manage_rules.command("import")
@project_argument
@click.argument("input_path", metavar="FILE")
@annotator_option
@json_option
def import_rules(project_path: str, input_path: str, annotator: str, as_json: bool) -> None:
    """Add the rules in a file to an annotator's rules."""
    with sensetag.Project(project_path) as project:
        report = project.import_rules(input_path, annotator)
    output.print_warnings(report.skipped)
    output.print_result(as_json, {"rules": report.added, "skipped": report.skipped}, report.summary)


@manage_rules.command("silver")
@project_argument
@output_directory_option
@overwrite_option
@annotator_option
@json_option
def export_silver(project_path: str, output_directory: str, overwrite: bool, annotator: str, as_json: bool) -> None:
    """Apply an annotator's rules to the rest of the corpus. The output is unchecked "silver" data."""
    with sensetag.Project(project_path) as project, output.show_progress() as progress:
        report = project.export_silver(output_directory, annotator, overwrite=overwrite, progress=progress)
    [output_path] = report.files
    document = {"lines": report.lines, "files": [str(output_path)]}
    output.print_result(as_json, document, f"Wrote {format_count(report.lines, 'silver line')} to {output_path}.")


COMMANDS = [manage_rules]

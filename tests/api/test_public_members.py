"""The docstrings and signatures of `Project`, `Corpus` and the `sensetag` functions."""

import inspect
import re

import pytest

import sensetag
from sensetag import Corpus, Project, api
from sensetag.api.indexing import IndexingOptions
from sensetag.api.project import ExtraSourceOptions
from sensetag.evaluation.key_scoring import KeyScoringOptions
from sensetag.evaluation.project_scoring import ProjectScoringOptions
from sensetag.records.export import ExportOptions
from sensetag.sampling.sample_design import SchemeRevision

# The callable or TypedDict that receives each member's `**options`.
OPTIONS_RECEIVER_BY_MEMBER = {
    "Corpus.frequencies": Corpus.frequency_list,
    "Corpus.index": IndexingOptions,
    "Corpus.index_for": IndexingOptions,
    "Corpus.preview": IndexingOptions,
    "Project.attach": ExtraSourceOptions,
    "Project.export": ExportOptions,
    "Project.list_export_paths": ExportOptions,
    "Project.list_obsolete_export_paths": ExportOptions,
    "Project.new": ExtraSourceOptions,
    "Project.report": ProjectScoringOptions,
    "Project.revise_scheme": SchemeRevision,
    "Project.score": ProjectScoringOptions,
    "sensetag.score": KeyScoringOptions,
}


def collect_public_members():
    """Return the two classes, their public methods and the public functions, by qualified name."""
    members = {"Corpus": Corpus, "Project": Project, "sensetag.save_chart": sensetag.save_chart}
    for name in api.__all__:
        if inspect.isfunction(member := getattr(sensetag, name)):
            members[f"sensetag.{name}"] = member
    for owner in (Corpus, Project):
        for name, member in inspect.getmembers(owner, inspect.isroutine):
            if not name.startswith("_"):
                members[f"{owner.__name__}.{name}"] = member
    return members


PUBLIC_MEMBERS = collect_public_members()


def list_parameters(function):
    return [parameter for parameter in inspect.signature(function).parameters.values() if parameter.name != "self"]


def list_option_keys(receiver):
    if receiver in (IndexingOptions, ExtraSourceOptions):
        return list(receiver.__optional_keys__)
    return [parameter.name for parameter in list_parameters(receiver)]


def parse_args_section(docstring):
    """Return the description of each parameter in the `Args:` section, by name."""
    section = re.search(r"^Args:\n((?: {4}.*\n?)+)", docstring, re.MULTILINE)
    if section is None:
        return {}
    return dict(re.findall(r"^ {4}\*{0,2}(\w+): (.+(?:\n {8}.+)*)", section[1], re.MULTILINE))


def test_public_members_include_every_kind_of_callable():
    expected_names = {"Project.tag", "Project.new", "Project.home_of", "Corpus.index", "sensetag.model"}
    assert expected_names | OPTIONS_RECEIVER_BY_MEMBER.keys() <= PUBLIC_MEMBERS.keys()


@pytest.mark.parametrize("member_name", PUBLIC_MEMBERS)
def test_docstring_describes_every_parameter(member_name):
    member = PUBLIC_MEMBERS[member_name]
    assert member.__doc__
    descriptions = parse_args_section(inspect.getdoc(member))
    parameters = list_parameters(member)
    assert list(descriptions) == [parameter.name for parameter in parameters]
    for parameter in parameters:
        if parameter.kind is parameter.VAR_KEYWORD:
            option_keys = list_option_keys(OPTIONS_RECEIVER_BY_MEMBER[member_name])
            assert option_keys
            assert [key for key in option_keys if f"`{key}`" not in descriptions[parameter.name]] == []


def test_signature_evaluates_for_every_public_member(project):
    members = list(PUBLIC_MEMBERS.values())
    members += [getattr(sensetag, name) for name in api.__all__ if callable(getattr(sensetag, name))]
    for owner in (
        sensetag.Sheet,
        project.disputes("bank.n"),
        project.revise("bank.n"),
        project.corpus().search("bank"),
    ):
        for name in dir(owner):
            if not name.startswith("_") and inspect.isroutine(inspect.getattr_static(owner, name)):
                members.append(getattr(owner, name))
    failures = []
    for member in members:
        try:
            inspect.signature(member)
        except NameError as error:
            failures.append(f"{member.__qualname__}: {error}")
    assert failures == []

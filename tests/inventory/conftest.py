"""Fixtures for the inventory tests."""

from contextlib import ExitStack
from itertools import count

import pytest

from sensetag import Project


@pytest.fixture
def create_project(tmp_path):
    """Provide a function that creates a project in `tmp_path` with `inventory` as its dictionary."""
    project_indices = count()
    with ExitStack() as open_projects:

        def create_project(inventory, **options):
            path = tmp_path / f"p{next(project_indices)}.sensetag"
            return open_projects.enter_context(Project.new(path, inventory=inventory, **options))

        yield create_project

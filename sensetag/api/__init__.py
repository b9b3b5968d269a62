"""The public Python API. It delegates to the feature packages and holds no logic of its own.

Importing it loads only what opening a project and tagging need. Every other feature is imported by the function that
uses it. A module whose annotations name such a feature has `from __future__ import annotations`, so that
`inspect.signature` does not evaluate them.
"""

from sensetag.annotation.sheet import Sheet
from sensetag.api.backup import backups, check, has_older_format, latest_good_backup, restore, save_lost_version
from sensetag.api.corpus import Corpus
from sensetag.api.dictionaries import wordnets
from sensetag.api.model import model, model_curves, model_distribution, paper_table, spectrum_chart, write_csv
from sensetag.api.previews import preview_dictionary
from sensetag.api.project import Project
from sensetag.api.public_data import download_data, missing_data, use_data_folder
from sensetag.api.scoring import score
from sensetag.dominance.records.points import Layers
from sensetag.formats.encoder import MODELS as ENCODERS
from sensetag.formats.encoder import is_encoder_installed
from sensetag.inventory.records import AmbiguousSensesError
from sensetag.project.backup import BACKUP_INTERVAL
from sensetag.records.desk import LineFilter
from sensetag.records.roles import Role
from sensetag.records.scheme import Grid, LineDraw, Scheme

LEAD = Role.LEAD
CHECKER = Role.CHECKER

__all__ = [
    "BACKUP_INTERVAL", "CHECKER", "ENCODERS", "LEAD",
    "AmbiguousSensesError", "Corpus", "Grid", "Layers", "LineDraw", "LineFilter", "Project", "Scheme", "Sheet",
    "backups", "check", "download_data", "has_older_format", "is_encoder_installed", "latest_good_backup",
    "missing_data", "model", "model_curves", "model_distribution", "paper_table", "preview_dictionary",
    "restore", "save_lost_version", "score", "spectrum_chart", "use_data_folder", "wordnets", "write_csv",
]  # fmt: skip

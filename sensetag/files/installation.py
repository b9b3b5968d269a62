"""Instructions for installing an extra, which depend on how sensetag was installed."""

import sys
from pathlib import Path

ENCODER_PYTHON_VERSION = (3, 14)
"""The latest Python version for which onnxruntime has a build."""


def is_make_installation() -> bool:
    """Return whether the Makefile created this virtual environment."""
    return any(Path(sys.prefix).glob("installed*"))


def _describe_encoder_installation() -> str:
    version = ".".join(map(str, ENCODER_PYTHON_VERSION))
    reason = f"That extra needs Python {version}, because onnxruntime has no build for later versions."
    if is_make_installation():
        return f"{reason} In sensetag's directory, delete .venv and run `make encoder PYTHON=python{version}`."
    return f'{reason} Install sensetag with that version, as in `pipx install --python python{version} ".[encoder]"`.'


def format_missing_extra_message(feature: str, extra: str) -> str:
    """Return a message that `feature` requires `extra`, with the command that installs it."""
    if getattr(sys, "frozen", False):
        remedy = "The stand-alone app cannot take extras: use a sensetag that is installed with Python."
    elif extra == "encoder" and sys.version_info[:2] > ENCODER_PYTHON_VERSION:
        remedy = _describe_encoder_installation()
    elif is_make_installation():
        remedy = f"Run `make {extra}` in sensetag's folder, and start sensetag again."
    else:
        remedy = f'Install it again from its folder with the extra, as in `pip install ".[{extra}]"`.'
    return f"{feature} needs sensetag's `{extra}` extra. {remedy}"

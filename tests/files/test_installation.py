"""Installation instructions and the supported Python versions."""

import sys
import warnings

import pytest

from sensetag.files import installation


@pytest.mark.parametrize("is_make_installation", [False, True])
def test_encoder_message_names_python_314_on_later_versions(monkeypatch, tmp_path, is_make_installation):
    if is_make_installation:
        (tmp_path / "installed").touch()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "prefix", str(tmp_path))
        patch.setattr(sys, "version_info", (3, 15, 0))
        encoder_message = installation.format_missing_extra_message("The encoder", "encoder")
        spacy_message = installation.format_missing_extra_message("Tagging", "spacy")
    assert "needs Python 3.14" in encoder_message
    assert ("make encoder PYTHON=python3.14" in encoder_message) == is_make_installation
    assert "3.14" not in spacy_message


def test_deprecation_warning_from_product_module_is_an_error():
    with pytest.raises(DeprecationWarning):
        warnings.warn_explicit("deprecated", DeprecationWarning, "database.py", 1, module="sensetag.store.database")

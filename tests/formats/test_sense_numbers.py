"""Tests for restoring sense ids that a spreadsheet converted to dates."""

import pytest

from sensetag.errors import InputError
from sensetag.files.sources import open_input_files
from sensetag.formats.dictionaries.dictionary_table import read_dictionary_table


def test_read_table_reports_date_id_below_empty_id(write):
    path = write("senses.csv", "lemma,id,gloss\nbank,,money\nbank,01-Feb,river\n")
    with open_input_files([path]) as [source], pytest.raises(InputError, match="line 3: the id '01-Feb' looks like"):
        read_dictionary_table(source)

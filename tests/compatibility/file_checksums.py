"""Checksums of output files. Compressed formats are hashed by content, and the version number is ignored."""

import hashlib
import json
import re
import zipfile
from importlib.metadata import version

import openpyxl
import pyarrow.parquet

from tests.compatibility.normalization import RANDOM_ID_PATTERN, TIMESTAMP_PATTERN, compute_checksum, round_float

COMPRESSED_SUFFIXES = (".xlsx", ".parquet", ".zip")
MAGIC_NUMBER_SUFFIXES = (".png", ".pdf")
VERSION_PATTERN = rf"(?<![\d.])({re.escape(version('sensetag'))}|0\.2\.0)(?![\d.])"


def read_workbook(path):
    """Return every cell's value and type. An empty string and an absent cell are equivalent."""
    sheets = []
    for sheet in openpyxl.load_workbook(path):
        cells = [cell for row in sheet.iter_rows() for cell in row if cell.value not in (None, "")]
        sheets.append([[cell.coordinate, cell.data_type, cell.value] for cell in cells])
    return json.dumps(sheets)


def read_parquet(path):
    table = pyarrow.parquet.ParquetFile(path).read()
    columns = [[field.name, str(field.type)] for field in table.schema]
    return json.dumps([columns, table.to_pylist()])


def read_archive(path):
    with zipfile.ZipFile(path) as archive:
        return json.dumps([[name, archive.read(name).decode()] for name in archive.namelist()])


def mask_compressed_files(text, directory):
    """In a manifest or data card, mask the size and SHA-256 of each compressed file, if they are correct."""
    for path in directory.iterdir():
        if path.suffix in COMPRESSED_SUFFIXES:
            content = path.read_bytes()
            digest = hashlib.sha256(content).hexdigest()
            text = text.replace(f'"bytes": {len(content)},\n   "sha256": "{digest}"', "<compressed>")
            text = text.replace(f"{len(content):,} | {digest}", "<compressed>")
    return text


def read_content(path):
    if path.suffix == ".xlsx":
        return read_workbook(path)
    if path.suffix == ".parquet":
        return read_parquet(path)
    if path.suffix == ".zip":
        return read_archive(path)
    text = path.read_bytes().decode()
    if path.name.endswith((".manifest.json", ".card.md")):
        text = mask_compressed_files(text, path.parent)
        text = re.sub(TIMESTAMP_PATTERN, "<time>", text)
    if path.name.endswith(".silver.jsonl"):
        text = re.sub(RANDOM_ID_PATTERN, "<id>", text)
    if path.suffix == ".csv":
        text = re.sub(r"\d+\.\d{7,}(e-\d+)?|\d\.\d+e-\d+", lambda match: str(round_float(float(match[0]))), text)
    return text


def describe_file(path):
    """Return the checksum and the first characters of the file's content; for an image, only its magic number."""
    if path.suffix in MAGIC_NUMBER_SUFFIXES:
        return path.read_bytes()[:4].decode("latin-1")
    content = re.sub(VERSION_PATTERN, "<version>", read_content(path))
    return f"{compute_checksum(content.encode())} {content[:70]}"

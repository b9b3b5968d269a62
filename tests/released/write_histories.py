"""Write histories-0.2.0.zip with a checkout of that release, never with the working tree.

python -m tests.released.write_histories RELEASE_CHECKOUT
"""

import json
import os
import sqlite3
import sys
import tempfile
import zipfile
from contextlib import chdir, closing
from pathlib import Path

ARCHIVE_PATH = Path(__file__).resolve().parent / "histories-0.2.0.zip"


def remove_absolute_paths(project_path):
    """Keep only the first, relative, path to the corpus, and vacuum the file to erase the others."""
    with closing(sqlite3.connect(project_path, isolation_level=None)) as connection:
        connection.execute(
            "UPDATE settings SET value = json_set(value, '$.places', json_array('corpus.index')) "
            "WHERE key = 'corpus' AND value != 'null'"
        )
        connection.execute("VACUUM")


def write_archive(release_directory):
    # `histories` imports sensetag, so the release must be first on `sys.path` before it is imported.
    sys.path.insert(0, str(release_directory))
    from sensetag.store.schema import FORMAT
    from tests.released import histories

    assert FORMAT == 2
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        os.environ["SENSETAG_DATA"] = str(Path("data").resolve())
        histories.write_team_files()
        histories.write_label_files()
        histories.write_renumbered_files()
        project_paths = sorted(Path().glob("*.sensetag"))
        for path in project_paths:
            remove_absolute_paths(path)
        Path("expected.json").write_text(json.dumps(histories.read_expected_values()), "utf-8")
        with zipfile.ZipFile(ARCHIVE_PATH, "w", zipfile.ZIP_LZMA) as archive:
            for path in (*project_paths, *sorted(Path("corpus.index").iterdir()), Path("expected.json")):
                assert Path(directory).name.encode() not in path.read_bytes(), path
                archive.write(path)


if __name__ == "__main__":
    write_archive(Path(sys.argv[1]).resolve())

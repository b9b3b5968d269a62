"""Regenerate snapshots from a released source tree, never from the working tree.

git worktree add ../release RELEASE_COMMIT
python -m tests.compatibility.regenerate ../release [SCENARIO...]
"""

import argparse
import sys
import tempfile
from pathlib import Path

WORKING_TREE = Path(__file__).resolve().parents[2]


def write_snapshots(release_directory, names):
    # The scenarios import sensetag, so the release must be first on `sys.path` before they are imported.
    sys.path.insert(0, str(release_directory))
    import sensetag
    from tests.compatibility.normalization import format_json
    from tests.compatibility.scenarios import SCENARIOS, SNAPSHOT_DIRECTORY, run_scenario

    source_directory = Path(sensetag.__file__).resolve().parents[1]
    if source_directory != release_directory or source_directory == WORKING_TREE:
        sys.exit(f"sensetag was imported from {source_directory}; expected a separate checkout of the release.")
    for name in names or SCENARIOS:
        with tempfile.TemporaryDirectory() as directory:
            snapshot = run_scenario(name, Path(directory)).build_snapshot()
        (SNAPSHOT_DIRECTORY / f"{name}.json").write_text(format_json(snapshot) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("release_directory", type=Path)
    parser.add_argument("scenarios", nargs="*")
    arguments = parser.parse_args()
    write_snapshots(arguments.release_directory.resolve(), arguments.scenarios)

"""Check that the state machine in tests/histories detects deliberate faults.

Each fault is applied to its own temporary copy of the source. A control run with no fault must then pass the same
histories, so that no detection is due to another cause.
"""

import argparse
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

ROOT_DIRECTORY = Path(__file__).resolve().parents[1]
_COPIED_DIRECTORIES = ("sensetag", "resources", "tests/histories")


class Fault(NamedTuple):
    name: str
    path: str
    """Relative to the package."""
    original: str
    replacement: str


class RunResult(NamedTuple):
    step_count: int
    invariant: str | None
    """The name of the invariant that failed, or None if the run passed."""


class OutdatedFaultError(Exception):
    """A fault's original text does not occur exactly once in its file."""


FAULTS = (
    Fault(
        name="sense-matching",
        path="inventory/methods/sense_matching.py",
        original="    return normalize_gloss(sense.gloss)\n",
        replacement="    return sense.id\n",
    ),
    Fault(
        name="identity-resolution",
        path="records/lexicon.py",
        original="        if current_id != sense.identity:\n",
        replacement="        if current_id != sense.id:\n",
    ),
    Fault(
        name="line-identity-in-merges",
        path="collaboration/exchange/line_copying.py",
        original="        while new_id in used_ids:\n",
        replacement="        if new_id in used_ids:\n            continue\n        while new_id in used_ids:\n",
    ),
    Fault(
        name="line-location-in-draws",
        path="sampling/line_sampling.py",
        original="if position in stored_positions or ",
        replacement="if id_owner == lemma or ",
    ),
    Fault(
        name="stale-rulings",
        path="annotation/methods/verdicts.py",
        original="ruling.tag.rule != compute_ruling_digest(annotations) and ",
        replacement="not ruling.tag.rule and ",
    ),
    Fault(
        name="retired-rulings",
        path="annotation/methods/verdicts.py",
        original="(ruling.conflicting_senses or annotations.is_ruling_retired)",
        replacement="ruling.conflicting_senses",
    ),
    Fault(
        name="annotator-identity",
        path="annotation/methods/verdicts.py",
        original="annotations.annotator_identities.get(annotator, annotator)",
        replacement="annotator",
    ),
    Fault(
        name="register-union",
        path="collaboration/exchange/into_lead.py",
        original="        register = REGISTER_BY_KIND.get(version.kind)\n",
        replacement="        if version.kind == SENSE.kind and version.replaces:\n            continue\n"
        "        register = REGISTER_BY_KIND.get(version.kind)\n",
    ),
    Fault(
        name="sense-conflicts",
        path="annotation/line_annotations.py",
        original="sense_table.get_conflicting_identities(db, lemma)",
        replacement="set()",
    ),
    Fault(
        name="withdrawal",
        path="store/log/replay.py",
        original="operation_table.get_withdrawn_ids(db, ItemKind.JUDGEMENTS)",
        replacement="set()",
    ),
    Fault(
        name="stored-splits",
        path="gold/export_splits.py",
        original="split_storage.read_split_state(db, parameters.key, parameters)",
        replacement="split_storage.create_split_state(parameters)",
    ),
    Fault(
        name="duplicates",
        path="gold/methods/split_extension.py",
        original="if any(other_name != name for other_name in self._list_partitions_with_duplicate(line_id)):",
        replacement="if False:",
    ),
    Fault(
        name="own-export-recognition",
        path="importing/line_import.py",
        original="        remove_exported_labels(db, batch, stored_lines)\n",
        replacement="",
    ),
    Fault(
        name="sample-membership",
        path="store/tables/sample_table.py",
        original="FROM draws WHERE round = (SELECT max(number) FROM rounds))\n        OR",
        replacement="FROM draws)\n        OR",
    ),
    Fault(
        name="awaiting-packs",
        path="annotation/line_annotations.py",
        original="pack_table.list_awaited_lines(db, lemma)",
        replacement="()",
    ),
)


def build_faulty_source(fault: Fault) -> str:
    """Return the text of the fault's file, with the fault applied."""
    path = ROOT_DIRECTORY / "sensetag" / fault.path
    source = path.read_text("utf-8") if path.is_file() else ""
    match_count = source.count(fault.original)
    if match_count != 1:
        raise OutdatedFaultError(
            f"The fault {fault.name} no longer applies: sensetag/{fault.path} has {match_count} occurrences of "
            f"{fault.original!r}; expected 1. Update FAULTS in tools/inject_faults.py."
        )
    return source.replace(fault.original, fault.replacement)


def run_machine(fault: Fault | None, step_count: int, seed: int) -> RunResult:
    """Run the state machine until it fails or has applied `step_count` steps, on a copy of the source with `fault`."""
    with TemporaryDirectory(prefix="sensetag-fault-") as directory_name:
        directory = Path(directory_name)
        for name in _COPIED_DIRECTORIES:
            shutil.copytree(ROOT_DIRECTORY / name, directory / name)
        shutil.copy(ROOT_DIRECTORY / "tests/__init__.py", directory / "tests")
        if fault:
            (directory / "sensetag" / fault.path).write_text(build_faulty_source(fault), "utf-8")
        # With -m, the working directory precedes the installed package on the module search path.
        command = [sys.executable, "-m", "tests.histories", "--json", "--shrink-seconds=0"]
        command += [f"--steps={step_count}", f"--seed={seed}"]
        process = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    if not process.stdout:
        raise SystemExit(f"The state machine crashed with {fault.name if fault else 'no fault'}:\n{process.stderr}")
    report = json.loads(process.stdout)
    return RunResult(step_count=report["steps"], invariant=next(iter(report["invariants"]), None))


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=[fault.name for fault in FAULTS], help="the faults (default: all)")
    parser.add_argument("--steps", type=int, default=10_000, help="the step limit for each fault")
    parser.add_argument("--seed", type=int, default=1, help="the seed of the first history")
    parser.add_argument("--processes", type=int, default=1, help="the number of faults to run at a time")
    return parser.parse_args()


def main() -> int:
    arguments = _parse_arguments()
    faults = [fault for fault in FAULTS if not arguments.names or fault.name in arguments.names]
    try:
        for fault in faults:
            build_faulty_source(fault)
    except OutdatedFaultError as error:
        raise SystemExit(str(error)) from error

    detection_step_counts = []
    with ThreadPoolExecutor(arguments.processes) as executor:
        results = executor.map(lambda fault: run_machine(fault, arguments.steps, arguments.seed), faults)
        for fault, result in zip(faults, results, strict=True):
            if result.invariant:
                detection_step_counts.append(result.step_count)
                print(f"{fault.name:25} caught after {result.step_count:6,} steps: {result.invariant}", flush=True)
            else:
                print(f"{fault.name:25} MISSED after {result.step_count:6,} steps", flush=True)

    control = run_machine(None, max(detection_step_counts, default=1), arguments.seed)
    if control.invariant:
        raise SystemExit(f"With no fault, step {control.step_count:,} fails too: {control.invariant}.")
    print(f"Caught {len(detection_step_counts)} of {len(faults)}. With no fault, {control.step_count:,} steps pass.")
    return 0 if len(detection_step_counts) == len(faults) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Run the state machine: `python -m tests.histories --steps 100000 --processes 2`."""

import argparse
import json
import sys

from tests.histories import machine
from tests.histories.runner import RunOptions, run_histories

_PREDICTION_KINDS = ("required", "forbidden", "undetermined")


def _parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.histories", description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000, help="the minimum number of steps to apply")
    parser.add_argument("--seed", type=int, default=1, help="the seed of the first history")
    parser.add_argument("--processes", type=int, default=1, help="the number of worker processes")
    parser.add_argument("--failures", type=int, default=1, help="stop after this many failing histories")
    parser.add_argument("--shrink-seconds", type=float, default=60, help="the timeout for shrinking one failure")
    parser.add_argument("--without", nargs="+", default=(), choices=machine.GROUP_NAMES, help="groups of steps to omit")
    parser.add_argument("--json", action="store_true", help="print the step count and the failed invariants as JSON")
    return parser.parse_args()


def _print_report(report):
    for failure in report.failures:
        print(failure.message, end="\n\n")
    print("Steps:", ", ".join(f"{name} {report.statistics[name]:,}" for name in machine.list_action_names()))
    print("Predictions:", ", ".join(f"{kind} {report.statistics[kind]:,}" for kind in _PREDICTION_KINDS))
    print(
        f"{report.step_count:,} steps in {report.history_count:,} histories, in {report.seconds:.0f} s "
        f"({report.step_count / report.seconds:.0f} per second). Failures: {len(report.failures)}."
    )


def main():
    arguments = _parse_arguments()
    options = RunOptions(
        step_count=arguments.steps,
        first_seed=arguments.seed,
        process_count=arguments.processes,
        max_failure_count=arguments.failures,
        shrink_timeout_seconds=arguments.shrink_seconds,
        excluded_groups=tuple(arguments.without),
    )
    report = run_histories(options)
    if arguments.json:
        invariants = [failure.invariant for failure in report.failures]
        print(json.dumps({"steps": report.step_count, "invariants": invariants}))
    else:
        _print_report(report)
    return 1 if report.failures else 0


if __name__ == "__main__":
    sys.exit(main())

"""Repeat a job forever, and print each step's index once it is committed. `test_kills` kills it."""

import shutil
import sys
from itertools import count
from pathlib import Path

from sensetag import Project

SENSES = ("money", "river", "store", "mass", "row", "U", "P")


def get_step_tag(step, line_ids):
    return line_ids[step % len(line_ids)], SENSES[step % len(SENSES)]


def run_job_forever(job, directory):
    source_path = directory / "t.sensetag"
    if job == "tag":
        project = Project(source_path)
        line_ids = [line.id for line in project.sheet("bank.n", "Cy").lines]
    for step in count():
        if job == "tag":
            project.tag(*get_step_tag(step, line_ids), "Cy")
        else:
            Path(shutil.copy(source_path, directory / "draft")).rename(directory / f"{step}.sensetag")
            with Project(directory / f"{step}.sensetag") as project:
                if job == "merge":
                    project.merge(sorted(directory.glob("pack*.sensetag")))
                elif job == "draw":
                    project.sample(seed=2)
                elif job == "migrate":
                    project.upgrade()
        print(step, flush=True)


if __name__ == "__main__":
    run_job_forever(sys.argv[1], Path(sys.argv[2]))

"""A project with one lemma whose three senses are each tagged once, for tests that change its dictionary."""

import csv
import io

BIRD = "a tall wading bird with a long neck"
MACHINE = "a machine that lifts heavy loads"
CAMERA = "a moving platform for a film camera"
SIPHON = "a bent tube for drawing liquor from casks"
HOIST = "hoisting apparatus on a building site"
GLOSS_BY_LINE = {"nesting": BIRD, "harbour": MACHINE, "studio": CAMERA}


def build_dictionary(*glosses, has_ids=True, lemma="crane.n"):
    """Return a dictionary table whose ids, if it has them, are the positions of `glosses`."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(["lemma", "gloss", "id"] if has_ids else ["lemma", "gloss"])
    for number, gloss in enumerate(glosses, 1):
        writer.writerow([lemma, gloss, number] if has_ids else [lemma, gloss])
    return buffer.getvalue()


def populate_crane_project(project, write, has_ids=True):
    """Attach a dictionary of `GLOSS_BY_LINE`, and import one line of each sense, which Ann has tagged."""
    project.attach(inventory=write("first.csv", build_dictionary(*GLOSS_BY_LINE.values(), has_ids=has_ids)))
    rows = [f"crane.n,{name},{name},crane,moved,{number}\n" for number, name in enumerate(GLOSS_BY_LINE, 1)]
    project.import_files(write("lines.csv", "lemma,id,left,keyword,right,sense\n" + "".join(rows)), "Ann")
    return project

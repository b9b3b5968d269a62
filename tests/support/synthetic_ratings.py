"""Simulated annotators."""

import random
from string import ascii_uppercase

from sensetag.collaboration.records import Rating


def simulate_ratings(
    seed,
    line_count=60,
    accuracies=(0.8, 0.8, 0.8),
    sense_count=4,
    multi_sense_probability=0.0,
    missing_probability=0.0,
    origins=("typed",),
):
    """Return the ratings and each line's true sense. Senses are Zipfian; an error is any other sense."""
    rng = random.Random(seed)
    sense_ids = [str(rank) for rank in range(1, sense_count + 1)]
    true_senses = rng.choices(sense_ids, [1 / int(sense_id) for sense_id in sense_ids], k=line_count)
    true_sense_by_line = {f"line{index:04}": sense for index, sense in enumerate(true_senses)}
    ratings = []
    for line, sense in true_sense_by_line.items():
        for annotator, accuracy in zip(ascii_uppercase[: len(accuracies)], accuracies, strict=True):
            label = [
                sense
                if rng.random() < accuracy
                else rng.choice([sense_id for sense_id in sense_ids if sense_id != sense])
            ]
            while rng.random() < multi_sense_probability:
                label.append(rng.choice([*sense_ids, "U"]))
            if rng.random() >= missing_probability:
                ratings.append(Rating(line, annotator, tuple(dict.fromkeys(label)), rng.choice(origins)))
    return ratings, true_sense_by_line


def parse_ratings(**annotators):
    """`A="1 1|2 -"` is sense 1, then senses 1 and 2, then no label."""
    return [
        (f"line{index}", annotator, tuple(label.split("|")), "typed")
        for annotator, labels in annotators.items()
        for index, label in enumerate(labels.split())
        if label != "-"
    ]

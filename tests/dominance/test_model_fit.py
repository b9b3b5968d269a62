"""Class means, and the fit of observed dominance to the model."""

import numpy as np
import pytest

from sensetag.dominance.methods.dominance_model import compute_dominance_distribution, predict_dominance
from sensetag.dominance.methods.model_fit import compute_class_means, compute_model_fit
from sensetag.dominance.observations import load_spectrum
from sensetag.dominance.records.points import DominancePrediction, LemmaDominance
from sensetag.project.methods.means import compute_t_critical_value

DEFAULT_PREDICTION = DominancePrediction(expected=0.8, low=0.6, high=0.95)


def build_point(observed, lines=50, senses=2, prediction=DEFAULT_PREDICTION):
    return LemmaDominance(
        lemma="x",
        lines=lines,
        senses=senses,
        observed=observed,
        finished=True,
        expected=prediction.expected,
        low=prediction.low,
        high=prediction.high,
    )


def test_t_critical_value_matches_published_values():
    values = [compute_t_critical_value(degrees_of_freedom) for degrees_of_freedom in (1, 7, 8, 30, 1000)]
    assert values == pytest.approx([12.706, 2.365, 2.306, 2.042, 1.962], abs=1e-3)


def test_class_means_group_informative_points_by_senses_and_size():
    uninformative_points = [
        build_point(1, senses=1),
        build_point(2 / 3, lines=3),
        LemmaDominance(lemma="x", lines=9000, senses=2, observed=0.5, finished=True),
    ]
    points = [
        build_point(0.5, lines=40),
        build_point(0.6, lines=60),
        build_point(0.7, lines=77),
        build_point(0.9, lines=80),
        build_point(0.4, lines=700, senses=12),
        *uninformative_points,
    ]
    small_class, medium_class, large_class = compute_class_means(points)
    assert small_class == pytest.approx(("2", "40–79", 3, 59, 0.6, 0.3516, 0.8484, 0.8), abs=1e-4)
    assert medium_class == ("2", "80–159", 1, 80, 0.9, None, None, 0.8)
    assert (large_class.senses, large_class.size) == ("5+", "640+")
    pooled_means = compute_class_means(points, by_size=False)
    assert [(mean.senses, mean.size, mean.lemmas) for mean in pooled_means] == [("2", "all", 4), ("5+", "all", 1)]


def test_model_fit_has_nominal_coverage_for_samples_from_the_model():
    spectrum = load_spectrum("bnc")
    probabilities = compute_dominance_distribution(spectrum, 100, 5)
    prediction = predict_dominance(spectrum, 100, 5)
    samples = np.random.RandomState(1).choice(101, (400, 60), p=probabilities) / 100
    fits = []
    for sample in samples.tolist():
        points = [build_point(observed, lines=100, senses=5, prediction=prediction) for observed in sample]
        fits.append(compute_model_fit(points))
    assert 0.92 <= np.mean([fit.low <= 0 <= fit.high for fit in fits]) <= 0.98
    assert 0.9 <= np.mean([fit.inside for fit in fits]) <= 0.97


@pytest.mark.parametrize(
    ("proportions", "expected_text"),
    [
        ([], "Nothing to compare"),
        ([0.5], "In 1 lemma, the commonest sense's share is 30.0 points below the model's, and 0 of 1 lie inside"),
        ([0.5, 0.51, 0.52], "too few lemmas"),
        ([0.7, 0.91] * 10, "no clear departure"),
        ([0.5, 0.7] * 10, "less dominant than predicted: its share is on average 20.0 points below"),
        ([0.9, 0.94] * 10, "more dominant"),
    ],
)
def test_model_fit_summary_states_the_conclusion(proportions, expected_text):
    points = [build_point(observed) for observed in proportions]
    assert expected_text in compute_model_fit(points).summary

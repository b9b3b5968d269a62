"""Score systems and baselines on the disputed lines of an evaluation set's gold standard."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from sensetag.evaluation.answer_matching import SystemPredictions
from sensetag.evaluation.evaluation_set import EvaluationSet
from sensetag.evaluation.methods.answer_credit import AnswerScorer
from sensetag.evaluation.methods.baseline_answers import build_baseline_answers
from sensetag.evaluation.methods.disputed_lines import VoteCredits, compute_vote_credits, is_disputed
from sensetag.records.formatting import format_count, format_percent

_MIN_REPORTED_PROPORTION = 0.05


class DisputeAnalysis(NamedTuple):
    """The disputed lines, if they are at least `_MIN_REPORTED_PROPORTION` of the gold and disputed lines."""

    line_count: int = 0
    proportion: float = 0
    vote_credits_by_name: Mapping[str, VoteCredits] = {}
    """For the baselines, and the systems that answered most disputed lines. Empty unless all gold lines are scored."""

    @property
    def summary(self) -> str:
        """One sentence with the number of disputed lines."""
        return f"Left out as disputed: {format_count(self.line_count, 'line')} ({format_percent(self.proportion)})."

    @property
    def note(self) -> str:
        """A warning that the scores are biased, with the remedy."""
        note = (
            f"The annotators disagree on {format_count(self.line_count, 'line')} ({format_percent(self.proportion)}), "
            "which the gold leaves out. The other lines are easier and favor the commonest sense, so these scores and "
            "their order may not hold on all lines. Rule on the disputes before comparing systems."
        )
        if self.vote_credits_by_name:
            note += " “With disputed lines” is the range of recall if each ruling selects one annotator's tag."
        return note


def analyse_disputes(
    evaluation_set: EvaluationSet, predictions_by_system: Mapping[str, SystemPredictions], grain: str
) -> DisputeAnalysis:
    """Count the disputed lines and, if every gold line is scored, compute each answer's credit under each vote."""
    key = evaluation_set.key
    disputed_ids = {tag.id for lemma in key.lemmas for tag in lemma.all_tags if is_disputed(tag)}
    gold_count = sum(len(lemma.gold_tags) for lemma in key.lemmas)
    proportion = len(disputed_ids) / (len(disputed_ids) + gold_count)
    if proportion < _MIN_REPORTED_PROPORTION:
        return DisputeAnalysis()
    scored_count = sum(len(lemma.all_tags) for lemma in evaluation_set.lemmas)
    if scored_count < gold_count or evaluation_set.scope_by_system:
        return DisputeAnalysis(line_count=len(disputed_ids), proportion=proportion)

    answers_by_system = {}
    for name, predictions in predictions_by_system.items():
        if 2 * len(predictions.answers.keys() & disputed_ids) > len(disputed_ids):
            answers_by_system[name] = predictions.answers
    vote_credits_by_name: defaultdict[str, VoteCredits] = defaultdict(list)
    for lemma in key.lemmas:
        indices = [index for index, tag in enumerate(lemma.all_tags) if tag.id in disputed_ids]
        if not indices:
            continue
        tags = [lemma.all_tags[index] for index in indices]
        scorer = AnswerScorer(key.sense_maps[lemma.lemma], grain)
        for name, answers in answers_by_system.items():
            line_answers = [answers.get(tag.id, ()) for tag in tags]
            vote_credits_by_name[name] += compute_vote_credits(scorer, tags, line_answers)
        for name, baseline_answers in build_baseline_answers(lemma, None, scorer.coarse_parents).items():
            line_answers = [baseline_answers[index] for index in indices]
            vote_credits_by_name[name] += compute_vote_credits(scorer, tags, line_answers)
    return DisputeAnalysis(len(disputed_ids), proportion, dict(vote_credits_by_name))

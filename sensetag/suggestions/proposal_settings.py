"""Read and update a project's proposal settings, and measure anchoring."""

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.progress import Progress
from sensetag.project.workspace import Workspace, require_lead
from sensetag.records.proposals import ProposalSettings
from sensetag.store import settings
from sensetag.store.tables import count_queries
from sensetag.suggestions import line_encoding
from sensetag.suggestions.methods.anchoring import compute_anchoring
from sensetag.suggestions.records import AnchoringStatistics


def read_proposal_settings(db: Database) -> ProposalSettings:
    """Return the project's proposal settings."""
    return settings.PROPOSALS.get_value(db)


def update_proposal_settings(
    workspace: Workspace, enabled: bool | None, hidden_share: float | None, encoder: str | None, progress: Progress
) -> None:
    """Update each setting whose argument is not None.

    Only the project lead may change `enabled` or `hidden_share`. The `encoder` value "none" restores the default
    suggestions.
    """
    if hidden_share is not None and not 0 <= hidden_share <= 1:
        raise SensetagError(f"The share of hidden suggestions is {hidden_share}; expected 0 to 1, such as 0.05.")
    if enabled is None and hidden_share is None and encoder is None:
        return

    prepared_encoder = None
    if encoder is not None and encoder.lower() != "none":
        prepared_encoder = line_encoding.prepare_encoder(encoder, progress)

    with workspace.write_transaction() as db:
        if enabled is not None or hidden_share is not None:
            require_lead(db)
        project_settings = read_proposal_settings(db)
        if enabled is not None:
            project_settings = project_settings._replace(enabled=enabled)
        if hidden_share is not None:
            project_settings = project_settings._replace(hidden_share=hidden_share)
        if encoder is not None:
            project_settings = project_settings._replace(encoder=prepared_encoder)
        settings.PROPOSALS.set_value(db, project_settings)


def measure_anchoring(workspace: Workspace) -> list[AnchoringStatistics]:
    """Return the anchoring statistics of all annotators combined, followed by those of each annotator."""
    with workspace.read_transaction() as db:
        agreements = count_queries.count_suggestion_agreement(db)
    statistics = [_compute_pooled_anchoring(None, agreements)]
    for agreement in agreements:
        statistics.append(_compute_pooled_anchoring(agreement.annotator, [agreement]))
    return statistics


def _compute_pooled_anchoring(
    annotator: str | None, agreements: list[count_queries.SuggestionAgreement]
) -> AnchoringStatistics:
    return compute_anchoring(
        annotator,
        shown_count=sum(agreement.shown_count for agreement in agreements),
        shown_agreed_count=sum(agreement.shown_agreed_count for agreement in agreements),
        hidden_count=sum(agreement.hidden_count for agreement in agreements),
        hidden_agreed_count=sum(agreement.hidden_agreed_count for agreement in agreements),
    )

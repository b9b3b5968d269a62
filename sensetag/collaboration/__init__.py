"""Assignments, packs, merging, agreement, adjudication and sense revision."""

"""The lead's review of a team's work."""

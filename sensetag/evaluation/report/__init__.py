"""The HTML report of the scores."""

"""Score systems against a gold standard, and write the HTML report."""

"""Read files that hold a text in each row or record."""

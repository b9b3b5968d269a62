"""Compare commonest-sense proportions with Kilgarriff's model."""

"""A seeded state machine that compares the gold standard with an independent oracle after every step."""

"""Compute, freeze, split and export the gold standard."""

"""Propose senses from pattern rules and from a classifier."""

"""Benchmarks that compare sensetag with its targets and with other tools."""

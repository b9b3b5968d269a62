"""The machine's actions. Each calls the public API, records its events in the oracle, and returns the changed file."""

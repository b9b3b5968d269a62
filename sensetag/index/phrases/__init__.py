"""Find the uses of multiwords and separable verbs: their strings, and the evidence for each."""

"""Copy content from one project file into another. Each step is a union, so order and repetition are irrelevant."""

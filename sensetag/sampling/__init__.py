"""Design the frequency × polysemy grid, and sample lemmas and lines from it."""

"""The reference model. It imports nothing from sensetag, and knows no sense id, line id or annotator name."""

"""Write a corpus index."""

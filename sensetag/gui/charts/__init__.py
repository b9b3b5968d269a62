"""Draw and save charts."""

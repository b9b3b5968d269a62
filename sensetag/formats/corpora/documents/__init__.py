"""Read files that are one formatted document each: web pages and PDF."""

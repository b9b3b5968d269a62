"""Render the HTML report and its SVG charts."""

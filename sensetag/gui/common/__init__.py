"""Widgets and services that several views share."""

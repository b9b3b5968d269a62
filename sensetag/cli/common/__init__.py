"""The arguments and the output formatting that commands share."""

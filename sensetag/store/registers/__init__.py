"""The kinds of register: how each thing that the lead controls maps between its tables and its logged value."""

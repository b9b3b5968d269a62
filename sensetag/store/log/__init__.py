"""The lead's history: log each change, update the tables from the log, and withdraw what arrived."""

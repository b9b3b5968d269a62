"""What this computer records about each project file: its identity, its backup directory and its write log."""

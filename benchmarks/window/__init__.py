"""Code that runs in the child process that drives the window, and the records that it returns."""

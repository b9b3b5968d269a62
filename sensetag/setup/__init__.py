"""Create a project and attach its sources; the example projects."""

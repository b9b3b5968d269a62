"""Read vertical files, and detect their columns and structures."""

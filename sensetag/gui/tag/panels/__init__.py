"""The panels beside and below the Tag view's concordance."""

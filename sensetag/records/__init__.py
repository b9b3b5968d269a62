"""Records and constants that several features, or a feature and the storage layer, share."""

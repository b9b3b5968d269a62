"""Language tags, case mapping, matching, segmentation, collation and direction, from Unicode and CLDR data."""

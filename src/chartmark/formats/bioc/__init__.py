"""BioC, as XML or JSON. Both pass through the same records, shaped as in the JSON."""

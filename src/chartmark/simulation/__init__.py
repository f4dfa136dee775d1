"""Studies that replay the annotation loop on a gold corpus, and their report."""

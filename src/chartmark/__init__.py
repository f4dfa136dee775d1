"""Turn clinical notes into an annotated corpus, a trained extractor and analysis tables."""

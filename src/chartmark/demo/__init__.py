"""A first run on bundled, fictional, model-labelled notes."""

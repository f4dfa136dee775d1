"""The workbench in a browser: a JSON API, and pages that use it."""

"""Giving out tasks with their suggestions, and saving what a person makes of them."""

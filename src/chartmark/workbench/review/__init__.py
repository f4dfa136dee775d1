"""A reviewer's work: disputes, likely mistakes, and scores with their errors."""

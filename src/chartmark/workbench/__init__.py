"""What the pages do: annotating, learning beside it, reviewing, and files in and out."""

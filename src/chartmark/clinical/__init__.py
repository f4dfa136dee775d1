"""What is particular to clinical text: sections, and the cues and attributes of assertions."""

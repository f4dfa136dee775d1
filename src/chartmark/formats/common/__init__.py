"""What the formats share: finding and opening files, fitting notes to a format, and sidecars."""

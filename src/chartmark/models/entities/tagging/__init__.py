"""What the taggers share: sums over tag sequences, and the way from likely spans to an answer."""

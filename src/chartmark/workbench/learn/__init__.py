"""Training beside the annotators: the live model's loop, its rounds, and the final model."""

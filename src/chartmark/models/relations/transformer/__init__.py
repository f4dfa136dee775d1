"""The `transformer` relation model: a fine-tuned encoder, in the published forms or packed."""

"""The `transformer` entity model: a fine-tuned encoder under a CRF."""

"""What every neural model shares. Only `options`, `batches` and `holdout` load without torch."""

"""Notes kept one to a row: what CSV, workbooks, Parquet and plain JSONL records share."""

"""Training the editor. Reading order: `lessons`, `batches`, `objective`, `start`."""

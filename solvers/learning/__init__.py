"""Learning from experience, without reading the model."""

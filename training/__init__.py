"""Making and scoring the models."""

"""Thin stages, Hydra composition and MLflow tracking."""

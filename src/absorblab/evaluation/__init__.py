"""Splits, scores and honest rankings."""

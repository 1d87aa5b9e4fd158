"""Searching for absorbers, over physics alone or over any fitted model."""

"""One interface over data-only, physics-only and hybrid models."""

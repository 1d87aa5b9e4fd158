"""Acoustics of layered absorbers, and lab reductions. SI units; time goes as exp(+jωt)."""

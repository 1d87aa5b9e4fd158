# Calibrated physics plus a Gaussian process on its error.
defaults:
  - physics@physics
  - _self_

name: hybrid
kind: hybrid

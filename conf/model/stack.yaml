# The same four, weighted by a meta-model that learns from their out-of-fold predictions.
defaults:
  - average
  - _self_

name: stack
kind: stack

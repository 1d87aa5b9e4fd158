# One spread per input.
defaults:
  - grnn_eo
  - _self_

name: grnn_ard_eo
per_input: true
bounds: [0.2, 50]

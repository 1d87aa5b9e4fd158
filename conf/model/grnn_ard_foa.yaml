# One spread per input.
defaults:
  - grnn_foa
  - _self_

name: grnn_ard_foa
per_input: true
bounds: [0.2, 50]

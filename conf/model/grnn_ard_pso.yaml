# One spread per input.
defaults:
  - grnn_pso
  - _self_

name: grnn_ard_pso
per_input: true
bounds: [0.2, 50]

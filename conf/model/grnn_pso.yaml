defaults:
  - shared/tuned_grnn@_here_
  - /optimizer: pso
  - _self_

name: grnn_pso

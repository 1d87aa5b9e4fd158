defaults:
  - shared/tuned_grnn@_here_
  - /optimizer: eo
  - _self_

name: grnn_eo

defaults:
  - shared/tuned_grnn@_here_
  - /optimizer: foa
  - _self_

name: grnn_foa

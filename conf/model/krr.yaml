defaults:
  - shared/learner@_here_
  - _self_

name: krr
kind: kernel_ridge
gammas: [0.1, 0.5, 2.5]
penalties: [1.0, 0.1, 0.01, 0.001]

defaults:
  - shared/learner@_here_
  - _self_

name: lasso
kind: elastic_net
l1_ratios: [1.0]
penalties: [0.1, 0.03, 0.01, 0.003, 0.001, 0.0003]

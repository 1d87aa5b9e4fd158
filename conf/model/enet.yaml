defaults:
  - shared/learner@_here_
  - _self_

name: enet
kind: elastic_net
l1_ratios: [0.2, 0.7]
penalties: [0.3, 0.1, 0.03, 0.01, 0.003, 0.001]

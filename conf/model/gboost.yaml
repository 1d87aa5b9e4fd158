defaults:
  - shared/learner@_here_
  - _self_

name: gboost
kind: boosting
depths: [2, 4]
trees: [10, 30, 100]
learning_rate: 0.15

# @package _global_
# Gradient boosting by learning rate and depth, over three seeds.
hydra:
  sweeper:
    params:
      model: gboost
      model.learning_rate: 0.05,0.15,0.3
      model.depths: "[2],[4]"
      seed: range(3)

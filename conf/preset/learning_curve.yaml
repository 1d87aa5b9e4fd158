# @package _global_
# How the error falls as more specimens are measured.
hydra:
  sweeper:
    params:
      model: mean,grnn_eo,hybrid
      training_share: 0.25,0.5,0.75,1.0
      seed: range(3)

# @package _global_
# EO, PSO and FOA over five seeds, with one spread and with one per input.
hydra:
  sweeper:
    params:
      model: grnn_eo,grnn_pso,grnn_foa,grnn_ard_eo,grnn_ard_pso,grnn_ard_foa
      seed: range(5)

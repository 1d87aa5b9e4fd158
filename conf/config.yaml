# One job: a model on a study. `dvc repro` runs a job for each study and model in params.yaml,
# and `absorblab sweep` runs any others.
defaults:
  - study: foam
  - model: hybrid
  - protocol: [holdout, cv, paper]
  - _self_
  - preset: null

format: 1  # of this project's files

seed: ${params:seed}

# The share of each fold's training groups that is used; below 1, for learning curves.
training_share: 1.0

hydra:
  output_subdir: null
  sweep:
    subdir: .

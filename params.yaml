# What `dvc repro` runs. Every other setting has its home in conf/.
seed: 0

studies: [foam, memm]

models: [mean, grnn, grnn_eo, grnn_pso, grnn_foa, lasso, enet, krr, gboost, average, stack, physics, hybrid]

# Changes laid over conf/GROUP/NAME.yaml, for experiments:
#   dvc exp run -S +overrides.optimizer.eo.particles=10
overrides: {}

# The name of the MLflow experiment.
experiment: absorblab

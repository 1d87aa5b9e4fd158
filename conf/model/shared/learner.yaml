folds: 5  # for tuning, by specimen
seed: ${seed}

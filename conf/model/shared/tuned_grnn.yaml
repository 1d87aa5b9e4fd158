kind: tuned_grnn
bounds: [0.001, 50]  # of the spread
per_input: false

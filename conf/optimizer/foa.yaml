# Fruit fly optimization. The foam paper gives no settings, so it gets the same budget as EO.
name: foa
particles: 30
iterations: 500
step: 1.0
seed: ${seed}

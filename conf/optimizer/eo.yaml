# The equilibrium optimizer, with the foam paper's settings.
name: eo
particles: 30
iterations: 500
a1: 2.0
a2: 1.0
generation_probability: 0.5
seed: ${seed}

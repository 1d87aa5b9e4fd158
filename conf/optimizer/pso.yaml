# Particle swarm. The foam paper gives no settings, so it gets the same budget as EO.
name: pso
particles: 30
iterations: 500
inertia: [0.9, 0.4]
cognitive: 2.0
social: 2.0
max_step: 0.2
seed: ${seed}

defaults:
  - /layout: mesh
  - _self_

name: memm
title: Micro-expanded metal mesh
table: specimens.csv  # in data/raw/memm/
holes: holes.csv
rig:
  field: room
group: null
protocols: [holdout, cv]
# The paper names only A1. The rest take one case of each mesh, at varied depths.
test: [A1, B2, C3, D1, E2]

# Used only while the table has no absorption coefficients.
simulate:
  frequencies_hz: [125, 160, 200, 250, 315, 400, 500, 630, 800, 1000, 1250, 1600, 2000, 2500, 3150, 4000]
  noise: 0.02
  seed: 2020

defaults:
  - /layout: multilayer
  - _self_

name: foam
title: Three-layer aluminium foam
table: specimens.csv  # in data/raw/foam/
catalogue: foams.csv  # the parts that the specimens' codes name
rig:
  field: tube
layout:
  reversible: true  # the paper leaves open which end of a code faces the sound
group: null
protocols: [holdout, cv, paper]
test: ["12", "13", "14", "15", "16"]

published:  # the paper's Table 4
  grnn: {spread: 2.4, rmse: 0.072, rmse_min: 0.035, rmse_max: 0.120}
  grnn_eo: {spread: 0.7, rmse: 0.011, rmse_min: 0.005, rmse_max: 0.017}
  grnn_pso: {spread: 2.2, rmse: 0.072, rmse_min: 0.033, rmse_max: 0.123}
  grnn_foa: {spread: 2.2, rmse: 0.072, rmse_min: 0.033, rmse_max: 0.123}

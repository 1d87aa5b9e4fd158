# All 216,000 stacks of three stock foams and three gaps, by the study's hybrid model.
study: foam
model: hybrid
variables:
  part_1: &foams {choices: [A1, A2, A3, A4, A5, B1, B2, B3, B4, B5]}
  part_2: *foams
  part_3: *foams
  layer1_cavity_mm: &gaps {choices: [0, 10, 20, 30, 40, 50]}
  layer2_cavity_mm: *gaps
  layer3_cavity_mm: *gaps
objective: {maximize: mean_alpha}
max_depth_mm: 100

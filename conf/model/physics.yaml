# The study's layout, calibrated. Its own unknowns are in conf/layout/.
name: physics
kind: physics
room:  # further unknowns where the rig is a reverberation room
  edge_effect: {prior: [0.02, 0.35, 1.2]}  # the share of the finite-size correction that applies
  room_gain: {prior: [0.8, 1.03, 1.35]}  # rooms differ in how high they read

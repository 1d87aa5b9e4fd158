# Expanded metal mesh over a cavity. The opening is a triangle that grows with the cell.
# The typical shares give case E's published hole: 0.43 by 0.143 mm in a cell of 1 by 2 mm.
name: mesh
inputs:
  cavity_mm: {required: true, free: true, prior: [10, 150, 1200]}
  thickness_mm: {required: true, prior: [0.1, 0.6, 3]}
  horizontal_pitch_mm: {required: true, prior: [0.3, 1.5, 10]}
  vertical_pitch_mm: {required: true, prior: [0.6, 3, 20]}
  opening_width_share: {prior: [0.08, 0.215, 0.5]}
  opening_height_share: {prior: [0.05, 0.143, 0.4]}
layers:
  - model: expanded_mesh
    thickness_mm: thickness_mm
    horizontal_pitch_mm: horizontal_pitch_mm
    vertical_pitch_mm: vertical_pitch_mm
    opening_width_mm: opening_width_share * vertical_pitch_mm
    opening_height_mm: opening_height_share * horizontal_pitch_mm
  - {model: air, thickness_mm: cavity_mm}

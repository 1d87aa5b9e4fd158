# Numbered porous layers, each with a gap behind it: `thickness_1_mm`, `gap_1_mm`, `material_1` …
defaults:
  - porous
  - _self_

name: multilayer
numbered: true

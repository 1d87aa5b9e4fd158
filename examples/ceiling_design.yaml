# A ceiling of two micro-perforated sheets for speech frequencies, from physics alone.
layers:
  - model: maa
    thickness_mm: {choices: [0.5, 0.8, 1.0]}
    hole_diameter_mm: {min: 0.2, max: 1.0}
    open_area_pct: {min: 0.5, max: 8}
  - {model: air, thickness_mm: {min: 10, max: 200}}
  - model: maa
    thickness_mm: 0.5
    hole_diameter_mm: {min: 0.2, max: 1.0}
    open_area_pct: {min: 0.5, max: 8}
  - {model: air, thickness_mm: {min: 10, max: 200}}
frequencies_hz: [250, 315, 400, 500, 630, 800, 1000, 1250, 1600, 2000]
incidence: {type: diffuse, max_angle_deg: 78}
band_average: third
objective: {maximize: mean_alpha}
max_depth_mm: 200

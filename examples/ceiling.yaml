# A perforated ceiling with fleece and wool, as a reverberation room would measure it.
layers:
  - {model: perforate, thickness_mm: 12.5, hole_diameter_mm: 8, open_area_pct: 15.5}
  - {model: fleece, flow_resistance_pa_s_m: 500}
  - model: jca
    thickness_mm: 40
    flow_resistivity_pa_s_m2: 10900
    porosity: 0.99
    tortuosity: 1.02
    viscous_length_um: 100
    thermal_length_um: 130
  - {model: air, thickness_mm: 160}
incidence: {type: diffuse, specimen_size_m: [3.0, 3.6]}
band_average: third

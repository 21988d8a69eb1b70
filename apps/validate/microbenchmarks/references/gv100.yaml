# A Quadro GV100. Its whole-program figures are in docs/validation.md.
bounds: {latency: 10, rate: 15}
sources:
  - source: "Khairy et al., Accel-Sim (ISCA 2020), Table IV; the bandwidth is their 85% of 870 GB/s"
    figures: {l1_latency: 28, l2_latency: 212, triad_occupancy_100: 740}

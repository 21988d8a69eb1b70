# NVIDIA Quadro GV100: the chip of v100.yaml at other clocks. It is fitted to cycle counts from a
# profiler, which charges each kernel more overhead than a launch in a busy stream costs.
extends: v100
gpu:
  launch_cycles: 5000         # fitted: vectorAdd at two sizes, with the core clock
clock:
  core_mhz: 1400              # fitted: vectorAdd at two sizes; the card's clock was not recorded
  memory_mhz: 850             # measured: Khairy et al., Accel-Sim, ISCA 2020

# NVIDIA Quadro GV100: the chip of v100.yaml at other clocks. It is meant for comparison with cycle
# counts from a profiler, which charges each kernel more than a launch in a busy stream costs.
extends: v100
gpu:
  launch_cycles: 5000         # assumed, as in GPGPU-Sim's config of this card
clock:
  core_mhz: 1450              # fitted: vectorAdd; the card's clock was not recorded
  memory_mhz: 850             # measured [Khairy]
dram:
  t_wtr: 48                   # fitted, with t_rtw: the 85% efficiency of [Khairy]
  t_rtw: 48

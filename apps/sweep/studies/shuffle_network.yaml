description: The topology and the width of the shuffle network, against its crosspoints
config: v100
workloads: [scan, bitonic, reduction]
axes:
  shuffle.topology: all
  shuffle.lanes: [8, 32]
cost: shuffle_crosspoints

description: Every reconvergence policy, against none at all
config: v100
workloads: [collatz, spmv, nested_branch]
axes:
  reconvergence.policy: all
baseline: {reconvergence.policy: none}

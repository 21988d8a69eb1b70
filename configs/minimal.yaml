# One SM and one scheduler, for teaching and for arithmetic by hand.
#
# PTX runs as written, every instruction fetch hits, and all of global memory is one latency away.
# Every arithmetic unit takes a whole 32-lane warp in a cycle.
gpu: {sm_count: 1, launch_cycles: 0}
sm: {schedulers: 1}
dispatch: {latency: 1}
reconvergence: {policy: ipdom}
fetch: {perfect_cache: true}
lowering: {optimize: false}
memory: {model: flat}
lanes: {int: 32, fp32: 32, fp16: 32, fp64: 32, sfu: 32}
register_file: {banks: 4}

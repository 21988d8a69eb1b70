extends: base.yaml
warp: {width: 0x10, logical_width: &lanes 32}
shuffle.lanes: *lanes
scheduler.policy: GTO
l1: {size: 128 KB, write_allocate: no}
clock.core_mhz: 1.5e3

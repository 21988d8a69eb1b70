# NVIDIA Tesla V100 (Volta). Every parameter's default describes this GPU.
gpu: {sm_count: 80}

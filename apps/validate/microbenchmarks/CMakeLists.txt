# Bundles what `heddle validate` reads. After a change to kernels.cu, in this folder:
#
#   nvcc -O2 -std=c++20 -ptx kernels.cu -o kernels.ptx

file(GLOB references CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} references/*.yaml)
heddle_bundle(bundled_microbenchmarks microbenchmarks kernels.ptx ${references})

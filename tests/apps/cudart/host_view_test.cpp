// The parameters that only a CUDA program's host code sees.
#include "tests/apps/cudart/toolkit.hpp"

namespace heddle::test {
namespace {

TEST_F(CudaTest, TheHostSeesTheDeviceThatItsParametersDescribe) {
  const std::string program = compiled({"tests/programs/host_view.cu"});
  EXPECT_EQ(exec("--set host.compute_capability=86 --set host.device_memory=16MiB "
                 "--set host.shared_memory_per_block=20KiB --set host.link_bandwidth=2",
                 program)
                .out,
            "sm_86, 16 MiB\n8 MiB: cudaSuccess\n20 KiB shared: runs\n1 MB: 0.5 ms\nPASS\n");
  EXPECT_EQ(exec("--set host.compute_capability=75 --set host.device_memory=4MiB "
                 "--set host.shared_memory_per_block=19KiB --set host.link_bandwidth=0.1",
                 program)
                .out,
            "sm_75, 4 MiB\n8 MiB: cudaErrorMemoryAllocation\n20 KiB shared: refused\n"
            "1 MB: 10.0 ms\nPASS\n");
}

}  // namespace
}  // namespace heddle::test

// The SystemC library exports a main() of its own. Linked ahead of GoogleTest's, it would run no
// test and report success, so every test program uses this one.
#include <gmock/gmock.h>

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}

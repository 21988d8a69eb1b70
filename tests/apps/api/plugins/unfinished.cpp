// A plug-in that lacks one of its own source files.
#include <heddle/plugin.hpp>

int left_out(int value);

const int kValue = left_out(1);

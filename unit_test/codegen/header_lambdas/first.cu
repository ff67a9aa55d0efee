// The linker meets this file first, and so keeps its copies of what the two files share.
#include "shared.hpp"

int successor_in_first_file(const char* kind, int n) { return successor(kind, n); }

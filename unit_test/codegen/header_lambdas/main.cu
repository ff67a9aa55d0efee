// Runs the lambda of one kind of function on the host, from this file and then from the other.
#include "shared.hpp"

int successor_in_first_file(const char* kind, int n);

int main(int argc, char** argv) {
  return argc == 2 && successor(argv[1], 1) == 2 && successor_in_first_file(argv[1], 2) == 3 ? 0 : 1;
}

// The command line of the examples that take and write .vdb files.
#pragma once

#include <sporos/core/error.hpp>
#ifdef WITH_OPENVDB
#include <sporos/openvdb.hpp>
#endif

#include <getopt.h>

#include <optional>
#include <string>

inline bool is_number(const std::string& text) {
  return !text.empty() && text.size() < 10 && text.find_first_not_of("0123456789") == std::string::npos;
}

struct FileOptions {
  std::optional<std::string> input, grid, output;
  bool is_valid = true;

  // [INPUT] [-g GRID] [-o OUTPUT]
  FileOptions(int argc, char** argv) {
    for (int flag = 0; (flag = getopt(argc, argv, "g:o:")) != -1;) {
      is_valid = is_valid && flag != '?';
      if (flag != '?') (flag == 'g' ? grid : output) = optarg;
    }
    if (optind < argc) input = argv[optind++];
    is_valid = is_valid && optind == argc && (input || !grid);
  }

#ifdef WITH_OPENVDB
  // As double, which holds every scalar type but int64_t.
  template <class Grid>
  sporos::VdbVolume<double, Grid> read() const {
    sporos::VdbChoice choice;
    if (grid) choice = is_number(*grid) ? sporos::VdbChoice(std::stoi(*grid)) : sporos::VdbChoice(*grid);
    return sporos::read_vdb<double, Grid>(*input, choice);
  }
#else
  void refuse_files() const {
    if (input || output) throw sporos::Error(".vdb files need the openvdb component, which this build lacks");
  }
#endif
};

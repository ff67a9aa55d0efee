// The command line of the examples that take and write .vdb files: [INPUT] [-g GRID] [-o OUTPUT].
#pragma once

#include <optional>
#include <string>

struct FileOptions {
  std::optional<std::string> input, grid, output;
};

// After --help or a mistake, it prints and exits.
FileOptions parse_file_options(int argc, char** argv, const char* about, const char* about_input);

// Nothing unless all of the text is an int.
std::optional<int> as_number(const std::string& text);

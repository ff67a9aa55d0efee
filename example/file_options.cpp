#include "file_options.hpp"

#include <CLI/CLI.hpp>

#include <charconv>
#include <cstdlib>

FileOptions parse_file_options(int argc, char** argv, const char* about, const char* about_input) {
  FileOptions options;
  CLI::App app(about);
  CLI::Option* input = app.add_option("input", options.input, about_input);
  app.add_option("-g,--grid", options.grid, "The name or index of a grid in that file")->needs(input);
  app.add_option("-o,--output", options.output, "A .vdb file for the result");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? 0 : 2);
  }
  return options;
}

std::optional<int> as_number(const std::string& text) {
  int number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

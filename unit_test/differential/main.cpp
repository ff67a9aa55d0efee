// Compares each case's launch with its plain loop.
// Usage: PROGRAM            Every case must agree.
//        PROGRAM --planted  The build has a planted fault, so some case must differ.
//        PROGRAM CASE       Runs one case in this process, for a debugger.
#include "setup.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <sstream>
#include <string_view>

namespace differential {
namespace {

// A case's exit status.
enum Verdict : std::uint8_t { agrees = 0, broke = 1, differs = 3 };

// One line for each view that differs.
std::string differences(const Outcome& launched, const Outcome& plain) {
  std::ostringstream lines;
  lines.precision(17);
  for (const auto& [name, right] : plain) {
    const std::vector<double>& got = launched.at(name);
    size_t wrong = 0;
    for (size_t n = 0; n < right.size(); ++n) {
      if (got.at(n) != right[n] && wrong++ == 0) lines << name << '(' << n << ") is " << got[n] << ", not " << right[n];
    }
    if (wrong > 0) lines << "; " << wrong << " of " << right.size() << " differ\n";
  }
  return lines.str();
}

Verdict run(const Case& test, bool is_quiet) {
  const Outcome plain = test.plain(test.setup);
  const std::string lines = differences(test.launched(test.setup), plain);
  if (!is_quiet) std::cout << lines << std::flush;
  return lines.empty() ? agrees : differs;
}

// A wrong kernel may crash or never end, and the report must still name it. The parent starts no OpenMP threads, which
// would not survive a fork. The limit is on processor time, so a busy machine cannot reach it.
Verdict run_in_child(const Case& test, bool is_quiet) {
  std::cout.flush();
  const pid_t child = fork();
  if (child == 0) {
    const rlimit seconds{5, 6};
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CPU, &seconds);
    setrlimit(RLIMIT_CORE, &no_core);
    std::_Exit(run(test, is_quiet));
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0) {
    std::perror(test.name);
    return broke;
  }
  if (WIFSIGNALED(status)) std::cout << test.name << ": " << strsignal(WTERMSIG(status)) << '\n';
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : broke;
  return code == agrees ? agrees : code == differs ? differs : broke;
}

int check_all(const char* program) {
  const auto [seed, cases] = suite();
  size_t failed = 0;
  for (const Case& test : cases) {
    if (run_in_child(test, false) == agrees) continue;
    ++failed;
    std::cout << "FAILED with seed " << seed << ": " << program << ' ' << test.name << '\n' << test.source << '\n';
  }
  std::cout << program << ", seed " << seed << ": " << cases.size() - failed << " of " << cases.size() << " agree\n";
  return failed == 0 && !cases.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

// Only a wrong value counts: a crash would not show that the comparison works.
int check_planted(const char* program) {
  std::string caught;
  for (const Case& test : suite().cases) {
    if (run_in_child(test, true) == differs) caught.append(" ").append(test.name);
  }
  std::cout << program << (caught.empty() ? ": FAILED, as no case saw the planted fault" : ": seen by") << caught
            << '\n';
  return caught.empty() ? EXIT_FAILURE : EXIT_SUCCESS;
}

int check_one(std::string_view name) {
  for (const Case& test : suite().cases) {
    if (test.name == name) return run(test, false);
  }
  std::cerr << "There is no case " << name << '\n';
  return EXIT_FAILURE;
}

}  // namespace
}  // namespace differential

int main(int argc, char** argv) {
  if (argc == 1) return differential::check_all(argv[0]);
  const std::string_view argument = argv[1];
  return argument == "--planted" ? differential::check_planted(argv[0]) : differential::check_one(argument);
}

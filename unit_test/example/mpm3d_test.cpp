// The mpm3d program, run as a user runs it.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <nlohmann/json.hpp>

#include <cstdlib>
#include <fstream>

#include "scratch_folder.hpp"

namespace {

class Program : public ScratchFolder {
 protected:
  // Returns the exit status.
  int run(const std::string& options) {
    const std::string command =
        "cd '" + folder.string() + "' && '" MPM3D_PROGRAM "' " + options + " >out.txt 2>errors.txt";
    return WEXITSTATUS(std::system(command.c_str()));  // NOLINT(bugprone-command-processor)
  }

  std::vector<std::string> lines_of(const std::string& name) const {
    std::vector<std::string> lines;
    std::ifstream file(folder / name);
    for (std::string line; std::getline(file, line);) lines.push_back(line);
    return lines;
  }

  nlohmann::json results(const std::string& options) {
    EXPECT_EQ(run(options + " --json"), 0) << options;
    return nlohmann::json::parse(lines_of("out.txt").back());
  }

  void expect_one_line(const std::string& options, const std::string& words) {
    EXPECT_EQ(run(options), 1) << options;
    const auto errors = lines_of("errors.txt");
    ASSERT_EQ(errors.size(), 1U) << options;
    EXPECT_NE(errors[0].find(words), std::string::npos) << errors[0];
  }
};

// An independent solver in double gives this centre.
TEST_F(Program, ReachesTheKnownCentreOfMassOnEveryHostSpace) {
  const auto serial = results("--grid 32 --steps 1000 --dt 4e-4 --space serial --out pictures");
  EXPECT_EQ(serial["particles"], 8192);
  EXPECT_EQ(serial["steps"], 1000);
  EXPECT_GT(serial["seconds"], 0);
  EXPECT_GT(serial["memory_bytes"], 8192 * 64);
  const double known[] = {0.423, 0.146, 0.424};
  for (std::size_t axis = 0; axis < 3; ++axis) EXPECT_NEAR(serial["center_of_mass"][axis], known[axis], 0.005);
  EXPECT_TRUE(std::filesystem::exists(folder / "pictures/frame_016.png"));
  EXPECT_EQ(results("--grid 32 --steps 1000 --dt 4e-4")["center_of_mass"], serial["center_of_mass"])
      << "scatter is reproducible on the host";
}

TEST_F(Program, FillsAMesh) {
  const char* data = std::getenv("SPOROS_TEST_DATA");
  if (data == nullptr) GTEST_SKIP() << "SPOROS_TEST_DATA is not set";
  EXPECT_NEAR(results("--steps 5 --mesh '" + std::string(data) + "/spot.obj'")["particles"], 0.1417 * 65536,
              0.03 * 9286);
}

TEST_F(Program, SaysWhatIsWrongInOneLine) {
  std::ofstream(folder / "empty.obj").flush();
  expect_one_line("--mesh missing.obj", "missing.obj");
  expect_one_line("--mesh empty.obj", "empty.obj");
  expect_one_line("--grid 4", "too small");
  expect_one_line("--grid 100000", "too large");
  expect_one_line("--grid many", "--grid");
  expect_one_line("--dt nan", "--dt");
  expect_one_line("--steps -1", "--steps");
  expect_one_line("--grid 32 --dt 0.01", "blew up");
  expect_one_line("--grid 32 --dt 1e30 --steps 1", "blew up");
  expect_one_line("--grid 16 --out empty.obj", "empty.obj");
}

}  // namespace

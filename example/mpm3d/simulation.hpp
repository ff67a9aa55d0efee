// The solver behind an interface, so that the material and the space can be chosen at run time.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "options.hpp"
#include "point.hpp"

namespace mpm3d {

struct Frame {
  std::vector<Point> positions;
  std::vector<float> speeds;
};

struct Usage {
  long active_nodes;
  std::size_t grid_bytes;
  std::size_t total_bytes;  // With the particles.
};

class Simulation {
 public:
  virtual ~Simulation() = default;

  // Returns when the steps are done. False if the simulation has blown up.
  virtual bool advance(int steps) = 0;

  virtual Frame frame() const = 0;
  virtual std::array<double, 3> center_of_mass() const = 0;
  virtual Usage usage() const = 0;
  virtual int threads() const = 0;
};

template <class Space>
std::unique_ptr<Simulation> make_simulation(const Options& options, std::span<const Point> positions);

}  // namespace mpm3d

// The owner of a rank's Holdings, which keeps them in step with the partition and words their errors.
#pragma once

#include <sporos/mpi/detail/holdings.hpp>

#include "curve.hpp"

namespace sporos::detail {

// The bit of a grid's nth set of ghosts. Those after the 64th have none, so only stencils can read them.
inline uint64_t shape_bit(size_t n) { return n < 64 ? uint64_t{1} << n : 0; }

class Knowledge final : public FaultSource {
 public:
  Knowledge(const GridStorage& grid, const TreeShape& tree, const Curve& curve, int rank);
  ~Knowledge() { stop_watching(); }

  Checks checks() { return {memory_.as<Holdings>(), this, {this, fault_.as<Fault>()}}; }

  // The rank has its part of the curve, and knows nothing of the rest.
  void reset(Phase phase);
  void learn(uint64_t shape, const MasksByOrigin& asked, const MasksByOrigin& active);
  // Since the last reset.
  bool has_used_foreign_values() const;

  void sync() override;
  std::exception_ptr describe(const Fault& fault, const std::string& where) const override;

 private:
  void publish();

  const GridStorage& grid_;
  int axes_;
  const Curve& curve_;
  int rank_;
  Holdings holdings_;
  std::vector<KnownBrick> known_;
  Buffer memory_;
  Buffer known_memory_;
  Buffer fault_;
};

}  // namespace sporos::detail

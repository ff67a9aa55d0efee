#include "knowledge.hpp"

#include <sporos/core/dispatch/launch.hpp>

#include <algorithm>

namespace sporos::detail {

Knowledge::Knowledge(const GridStorage& grid, const TreeShape& tree, const Curve& curve, int rank)
    : FaultSource(grid.space()),
      grid_(grid),
      axes_(tree.rank),
      curve_(curve),
      rank_(rank),
      memory_(grid.space(), "sporos::mpi::holdings"),
      known_memory_(grid.space(), "sporos::mpi::known"),
      fault_(grid.space(), "sporos::mpi::fault") {
  holdings_.domain = grid.arrays().domain;
  holdings_.first_block = curve.first_block();
  memory_.room_for<Holdings>(1);
  watch(fault_.room_for<Fault>(1));
  clear_fault();
  reset(Phase::settled);
}

void Knowledge::publish() { copy_now(grid_.space(), memory_.as<Holdings>(), &holdings_, sizeof(Holdings)); }

void Knowledge::reset(Phase phase) {
  known_.clear();
  holdings_.own = curve_.stretch(rank_);
  holdings_.known_count = 0;
  holdings_.phase = phase;
  publish();
}

void Knowledge::learn(uint64_t shape, const MasksByOrigin& asked, const MasksByOrigin& active) {
  for (const auto& [origin, cells] : asked) {
    KnownBrick& brick = known_.emplace_back(KnownBrick{origin, shape, {}, {}});
    std::ranges::copy(cells.words, brick.asked);
    if (const auto found = active.find(origin); found != active.end()) {
      std::ranges::copy(found->second.words, brick.active);
    }
  }
  std::ranges::sort(known_, std::less(), &KnownBrick::origin);
  // The old list goes first, in case there is no room for the new one.
  holdings_.known_count = 0;
  publish();
  holdings_.known = upload(grid_.space(), known_memory_, known_);
  holdings_.known_count = std::ssize(known_);
  publish();
}

bool Knowledge::has_used_foreign_values() const {
  return fetch(grid_.space(), &memory_.as<Holdings>()->has_used_foreign_values) != 0;
}

void Knowledge::sync() {
  take_exposure();
  runtime(grid_.space()).wait_for_all();
  if (const Fault fault = fetch(grid_.space(), fault_.as<Fault>()); fault.kind != 0) clear_and_throw(fault);
}

std::exception_ptr Knowledge::describe(const Fault& fault, const std::string& where) const {
  const Coord<4> cell(fault.numbers[0], fault.numbers[1], fault.numbers[2], fault.numbers[3]);
  std::string text = "grid '" + grid_.label() + "'" + (where.empty() ? "" : ", " + where) + ": rank " +
                     std::to_string(rank_) + " looked up " + to_string(cell, axes_) + ", which belongs to rank " +
                     std::to_string(curve_.owner(cell));
  if (holdings_.phase != Phase::settled) {
    text += ". While cells are being activated, another rank's are reached only through the Cell that activate returns";
  } else if (fault.kind == unknown_cell) {
    text +=
        " and is not within the shape of any exchange of ghosts. Test grid.owns(c) first, call exchange_ghosts, or "
        "write to it in parallel_activate";
  } else {
    text +=
        ", and the view has no fresh ghost of it. Call exchange_ghosts after the view's last change; to add to "
        "the cell, use sum_ghosts with a shape that reaches it";
  }
  return std::make_exception_ptr(Error(text));
}

void throw_refusal(const FaultSource& source, const Fault& fault) {
  const Launch* launch = Launch::current();
  const std::string where = launch == nullptr ? "" : "in kernel '" + std::string(launch->label()) + "'";
  std::rethrow_exception(static_cast<const Knowledge&>(source).describe(fault, where));
}

}  // namespace sporos::detail

#include "grid.hpp"

#include <sporos/core/dispatch/launch.hpp>
#include <sporos/core/error.hpp>

#include <algorithm>
#include <atomic>
#include <cstdlib>

namespace sporos::detail {

Shared<GridStorage> GridStorage::create(AnySpace space, std::string_view label, const TreeShape& shape,
                                        const Box<4>* domain, unsigned periodic_axes) {
  require_outside_kernel("making a grid");
  return Shared<GridStorage>(new Grid(space, label, shape, domain, periodic_axes));
}

Box<4> wrap_box(const GridStorage& grid, Box<4> box, int rank) {
  const Seams<4>& seams = grid.arrays();
  if (seams.periodic == 0 || box.empty()) return box;
  const Box<4> given = box;
  box.lo = seams.wrap(box.lo);
  for (int axis = 0; axis < rank; ++axis) {
    if (!seams.is_periodic(axis)) continue;
    const int64_t length = int64_t{given.hi[axis]} - given.lo[axis];
    const bool is_whole = length >= int64_t{seams.domain.hi[axis]} - seams.domain.lo[axis];
    if (!is_whole && box.lo[axis] + length > seams.domain.hi[axis]) {
      throw DomainError("grid '" + grid.label() + "': the box " + to_string(given, rank) +
                        " crosses the seam of axis " + std::to_string(axis) + "; take its two parts one at a time");
    }
    if (is_whole) box.lo[axis] = seams.domain.lo[axis];
    box.hi[axis] = is_whole ? seams.domain.hi[axis] : static_cast<int>(box.lo[axis] + length);
  }
  return box;
}

Grid::Grid(AnySpace space, std::string_view label, const TreeShape& shape, const Box<4>* domain, unsigned periodic_axes)
    : GridStorage(space),
      nodes_(space, label, shape, domain, periodic_axes),
      lists_(nodes_),
      selection_(space, nodes_.label + "::selection"),
      flags_(space, nodes_.label + "::removal") {
  watch(&arrays().status->fault);
  note_driver();
  renumber();
}

Grid::~Grid() { stop_watching(); }

void Grid::renumber(Fills& fills) {
  static std::atomic<uint64_t> numbers{0};
  version_.stamp = Stamp{++numbers};
  fills.set(&arrays().status->version, version_);
  fills.run();
}

void Grid::renumber() {
  Fills fills(space());
  renumber(fills);
  runtime(space()).wait(space());  // The next kernel may be on another instance.
}

void Grid::wait_for_others(Exposure exposure) const {
  if (exposure == Exposure::anywhere || runtime(space()).has_many_instances()) runtime(space()).wait_for_all();
}

Fault Grid::catch_up(Exposure exposure) {
  require_outside_kernel("a grid's host operation");
  note_driver();
  wait_for_others(exposure);
  const GridStatus status = fetch(space(), arrays().status);
  has_appended_ = status.appended != 0;
  if (status.changed != 0) {
    lists_are_current_ = false;
    ++version_.changes;
  }
  if (status.changed != 0 || has_appended_) {
    Fills fills(space());
    fills.set(&arrays().status->version.changes, version_.changes);
    fills.set(&arrays().status->changed, 0);
    fills.set(&arrays().status->appended, 0);
    fills.run();
    put_before_later_kernels();
  }
  nodes_.settle(status);
  for (Field* field : fields_) field->settle();
  return status.fault;
}

void Grid::sync() {
  take_exposure();
  if (const Fault fault = catch_up(Exposure::anywhere); fault.kind != 0) clear_and_throw(fault);
  follow_with_fields();
}

void Grid::follow_with_fields() {
  for (Field* field : fields_) field->follow();
}

// The host's status is cheap to read. A device's can only have changed in a kernel that was handed the grid.
void Grid::refresh() {
  const Exposure exposure = space().on_host() ? Exposure::own_instance : take_exposure();
  if (exposure == Exposure::none) return;
  if (const Fault fault = catch_up(exposure); fault.kind != 0) {
    take_exposure();
    clear_and_throw(fault);
  }
}

bool Grid::grow_for_retry() {
  if (space().grows_in_kernel()) return false;
  const Fault fault = catch_up(take_exposure());
  if (fault.kind == 0) return false;
  if (fault.kind == out_of_nodes && !has_appended_) {
    // Headroom may have been added already, and that may be the last of the limit.
    Pool& pool = *nodes_.child_pool(static_cast<int>(fault.numbers[0]));
    if (pool.grow_for_retry() || pool.capacity() > fault.numbers[1]) {
      clear_fault();
      return true;
    }
  }
  clear_and_throw(fault);
}

std::exception_ptr Grid::describe(const Fault& fault, const std::string& where) const {
  using std::to_string;
  const std::string start = "grid '" + label() + "', " + where + ": ";
  const std::string advice = space().grows_in_kernel()
                                 ? "no more memory is available"
                                 : "a device grows only between kernels and within its memory; use ";
  const int64_t* n = fault.numbers;
  if (fault.kind == outside_domain || fault.kind == particle_outside_domain) {
    const int rank = nodes_.shape.rank;
    const std::string cell = detail::to_string(Coord<4>(n[0], n[1], n[2], n[3]), rank);
    const bool is_wild = std::any_of(n, n + rank, [](int64_t c) { return std::abs(c) >= coord_limit / 2 * 3; });
    return std::make_exception_ptr(
        DomainError(start +
                    (fault.kind == outside_domain
                         ? "cannot activate " + cell + ", which is"
                         : "particle " + to_string(n[4]) + " is in cell " + cell + ", so its footprint reaches") +
                    " outside the domain " + detail::to_string(arrays().domain, rank) +
                    (is_wild ? "; a position that is NaN or very far away gives such a cell" : "")));
  }
  if (fault.kind == out_of_list_items) {
    return std::make_exception_ptr(CapacityError(start + "a CellList has no room for item " + to_string(n[0]) +
                                                 " of a cell: " + advice +
                                                 (space().grows_in_kernel() ? "" : "CellList::reserve")));
  }
  const Pool& pool = *nodes_.child_pool(static_cast<int>(n[0]));
  const std::string what = &pool == &nodes_.blocks() ? " blocks" : " children of level " + to_string(n[0]);
  const std::string reason = n[1] == pool.max_nodes() ? "that is the most that can be numbered"
                             : n[1] == pool.limit()
                                 ? "that is the limit that limit_blocks set"
                                 : advice + (space().grows_in_kernel() ? ""
                                             : has_appended_ ? "reserve, since a kernel that appends cannot be repeated"
                                                             : "parallel_activate or reserve");
  return std::make_exception_ptr(
      CapacityError(start + "ran out of room at " + to_string(n[1]) + what + ": " + reason + pool.obstacle()));
}

const Snapshot& Grid::snapshot() {
  refresh();
  if (!lists_are_current_) {
    lists_.generate();
    lists_are_current_ = true;
    ++generations_;
  }
  return lists_.snapshot();
}

int64_t Grid::active_count() {
  snapshot();
  return lists_.active_count();
}

int64_t Grid::block_count() {
  if (nodes_.shape.is_flat()) return snapshot().lists[0].count;
  refresh();
  return nodes_.blocks().used();
}

int64_t Grid::brick_bound() {
  refresh();
  return nodes_.node_bound(nodes_.shape.leaf());
}

Box<4> Grid::bounding_box() {
  snapshot();
  return lists_.bounding_box();
}

size_t Grid::memory_bytes() {
  refresh();
  follow_with_fields();
  size_t total = nodes_.bytes() + lists_.bytes() + selection_.bytes() + flags_.bytes();
  for (const Field* field : fields_) total += field->extra_bytes();
  return total;
}

std::vector<FieldColumn> Grid::field_columns() const {
  std::vector<FieldColumn> columns;
  columns.reserve(fields_.size());
  for (const Field* field : fields_) columns.push_back(field->column());
  return columns;
}

void Grid::reserve(int64_t blocks) {
  refresh();
  Pool& pool = nodes_.blocks();
  if (!pool.reserve(blocks)) {
    throw CapacityError("grid '" + label() + "' cannot reserve " + std::to_string(blocks) + " blocks of " +
                        std::to_string(pool.bytes_per_node()) + " bytes: " +
                        (std::min(blocks, pool.max_nodes()) > pool.limit()
                             ? "limit_blocks is " + std::to_string(pool.limit())
                             : "that much memory is not available" + pool.obstacle()));
  }
  if (space().grows_in_kernel()) return;
  // At worst each block has a parent to itself. That is rare, so the levels above get a bounded share of the device.
  for (int level = 0; level < nodes_.shape.block_level(); ++level) {
    Pool* above = nodes_.child_pool(level);
    if (above == nullptr) continue;
    above->reserve(
        std::min(blocks, static_cast<int64_t>(runtime(space()).total_memory() / 32 / above->bytes_per_node())));
  }
}

void Grid::limit_blocks(int64_t blocks) {
  if (blocks < 0)
    throw DomainError("grid '" + label() + "' cannot be limited to " + std::to_string(blocks) + " blocks");
  refresh();
  nodes_.blocks().set_limit(blocks);
}

void Grid::clear() {
  refresh();
  const bool was_empty =
      lists_are_current_ && (nodes_.shape.is_flat() ? lists_.active_count() : lists_.snapshot().lists[0].count) == 0;
  wait_for_others(Exposure::own_instance);
  // Where few cells of each brick are active, resetting those is quicker than filling the bricks.
  Fills fills(space());
  const int leaf = nodes_.shape.leaf();
  const int64_t bricks = nodes_.node_bound(leaf);
  const int64_t cells = bricks * nodes_.shape.levels[leaf].volume();
  const bool by_cell = lists_are_current_ && nodes_.shape.gate_level() == leaf &&
                       !fills.is_cheap(static_cast<size_t>(cells)) && lists_.active_count() < cells / 64;
  if (by_cell) {
    const Removal everything = removal_of({leaf, arrays().masks[leaf], bricks});
    for (Field* field : fields_) field->reset(everything);
  }
  nodes_.clear(fills, by_cell);
  placing.reset();
  for (Field* field : fields_) field->cleared(fills);
  if (nodes_.shape.gate_level() >= 0 && !was_empty) lists_are_current_ = false;
  renumber(fills);
  put_before_later_kernels();
}

void Grid::shrink_to_fit() {
  snapshot();
  runtime(space()).wait_for_all();
  selection_.allocate(0);
  flags_.allocate(0);
  compact(nodes_, lists_);
  lists_are_current_ = false;
  lists_.release();
  renumber();
  for (int level = 0; level < nodes_.shape.leaf(); ++level) {
    if (nodes_.shape.levels[level].allocates()) nodes_.child_pool(level)->shrink_to_used();
  }
  follow_with_fields();
}

Selection Grid::select(int level) {
  refresh();
  const int leaf = nodes_.shape.leaf();
  const int64_t nodes = nodes_.node_bound(std::min(level + 1, leaf));
  const int64_t words = level == leaf ? nodes * nodes_.shape.levels[leaf].words() : nodes;
  auto* bits = selection_.room_for<uint64_t>(words);
  runtime(space()).set_bytes(space(), bits, 0, static_cast<size_t>(words) * sizeof(uint64_t));
  return {level, bits, nodes};
}

Removal Grid::removal_of(const Selection& selection) {
  const int leaf = nodes_.shape.leaf();
  return {snapshot(), selection, leaf, nodes_.shape.levels[leaf].words(), nodes_.shape.levels[leaf].volume()};
}

void Grid::remove(const Selection& selection) {
  const int leaf = nodes_.shape.leaf();
  const Removal removal = removal_of(selection);
  int64_t entries = 1;
  for (int level = 0; level < leaf; ++level) entries += removal.snapshot.lists[level].count;
  auto* flags = flags_.room_for<int>(entries);
  runtime(space()).wait_for_all();
  runtime(space()).set_bytes(space(), flags, 0, static_cast<size_t>(entries) * sizeof(int));

  const Version before = version_;
  const int64_t root_children = removal.snapshot.lists[0].count;
  for (Field* field : fields_) field->reset(removal);
  unlink_cells(nodes_, lists_, removal, flags);
  catch_up(Exposure::own_instance);
  if (version_ == before) return;
  if (nodes_.shape.levels[0].kind == LevelKind::hash && nodes_.child_pool(0)->used() != root_children) nodes_.rehash();
  renumber();
  close_gaps();
}

// Much upkeep takes time in proportion to the highest node's number, which must therefore fall with the count.
void Grid::close_gaps() {
  const Pool& blocks = nodes_.blocks();
  if (blocks.highest() < 4 * std::max<int64_t>(blocks.used(), 16)) return;
  try {
    lists_.generate();
    compact(nodes_, lists_);
  } catch (const CapacityError&) {  // NOLINT(bugprone-empty-catch): the gaps cost only time.
  }
}

}  // namespace sporos::detail

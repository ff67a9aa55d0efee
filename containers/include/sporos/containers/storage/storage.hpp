// What the handles need of the objects that own a grid and its fields. Those objects know the tree only as values, so
// they are compiled once, into the library.
#pragma once

#include <sporos/containers/tree/cell.hpp>
#include <sporos/containers/tree/hash_table.hpp>
#include <sporos/containers/tree/seams.hpp>
#include <sporos/containers/tree/tree_shape.hpp>
#include <sporos/core/dispatch/fault.hpp>
#include <sporos/core/error.hpp>
#include <sporos/core/memory/shared.hpp>
#include <sporos/core/memory/spares.hpp>
#include <sporos/core/memory/supply.hpp>

#include <any>
#include <string>
#include <string_view>

namespace sporos::detail {

enum GridFault : std::uint8_t { outside_domain = 1, particle_outside_domain, out_of_nodes, out_of_list_items };

// Which state of a grid's topology this is. Whatever is derived from one keeps a ChangeWatch.
struct Version {
  Stamp stamp{};        // Changes whenever cells are removed or moved.
  int64_t changes = 0;  // How often the host has lowered GridStatus::changed.

  bool operator==(const Version&) const = default;
};

// What kernels and the host tell each other. Lives in the space's memory.
struct GridStatus {
  int changed;   // Raised by a kernel that switches anything on or off.
  int appended;  // Raised by a device kernel that appends to a CellList, and so cannot be repeated.
  int bucket_bits;
  Version version;
  Fault fault;
  SupplyCounts supplies[max_depth];
};

// Where a grid's arrays are; none of them ever moves. The nodes of each level are numbered, and child `index` of node
// n is slot n * volume + index. A slot of a Pointer level holds the child's number; any other slot *is* the number.
struct GridArrays : Seams<4> {
  Coord<4> root_first;  // The root's first child, counted from 0 in children.
  Coord<4> root_extents;
  uint64_t* masks[max_depth] = {};
  uint32_t* children[max_depth] = {};
  NodeSupply nodes[max_depth];
  HashTable hash;
  // By node, for a large Pointer root: 1 more than the slot that links to it, or 0. Its few children can then be found
  // without a walk through its mask.
  uint32_t* root_slots = nullptr;
  GridStatus* status = nullptr;
};

// An active child of some level.
struct ListEntry {
  Coord<4> origin;
  uint32_t node;
  uint32_t parent;  // Its place in the list of the level above.
};

struct List {
  const ListEntry* entries = nullptr;
  int64_t count = 0;
};

// Bricks, with a mask of the active cells of each in the same order.
struct BrickList : List {
  const uint64_t* masks = nullptr;
};

// The topology as it was when the lists were generated.
struct Snapshot {
  List lists[max_depth];  // For each level above the leaf.
  BrickList bricks;       // The last of those.
};

// Children of one level that are to go: for the leaf a bit for each cell, otherwise a word for each child, by node.
struct Selection {
  int level = 0;
  uint64_t* words = nullptr;
  int64_t nodes = 0;
};

// What a view or CellList keeps in each cell. A packed view has no such array, and gives null.
struct FieldColumn {
  std::string label;
  void* data;
  size_t item_bytes;
};

class GridStorage : public Counted, public FaultSource {
 public:
  // `domain` is null where the user gave none.
  static Shared<GridStorage> create(AnySpace space, std::string_view label, const TreeShape& shape,
                                    const Box<4>* domain, unsigned periodic_axes = 0);

  virtual const std::string& label() const = 0;
  virtual AnySpace space() const = 0;
  virtual const GridArrays& arrays() const = 0;

  // Like sync(), but leaves a device alone unless a kernel may have used the grid.
  virtual void refresh() = 0;
  // After a kernel: grows a device's grid if it ran out of nodes, and says so. Other errors are thrown.
  virtual bool grow_for_retry() = 0;

  // Generates the lists if the topology has changed.
  virtual const Snapshot& snapshot() = 0;
  virtual int64_t list_generations() const = 0;
  // As of the last refresh(). Only the host changes the stamp, so that part is always current.
  virtual Version version() const = 0;

  // Brings every packed view up to date.
  virtual void follow_with_fields() = 0;

  virtual int64_t active_count() = 0;
  virtual int64_t block_count() = 0;
  // Every brick's number is below this.
  virtual int64_t brick_bound() = 0;
  virtual Box<4> bounding_box() = 0;
  virtual size_t memory_bytes() = 0;
  virtual std::vector<FieldColumn> field_columns() const = 0;

  virtual void reserve(int64_t blocks) = 0;
  virtual void limit_blocks(int64_t blocks) = 0;
  virtual void clear() = 0;
  virtual void shrink_to_fit() = 0;

  // An empty selection, good until the next.
  virtual Selection select(int level) = 0;
  virtual void remove(const Selection& selection) = 0;

  // Where the cells lie in the world, for a component that reads files to note. clear() forgets it.
  std::any placing;

 protected:
  using FaultSource::FaultSource;
};

// What all handles of a view look up at each access, so that swap_values reaches every one. Lives in the space's
// memory.
struct FieldHeader {
  void* data = nullptr;
  // The same, or null while a host transform is setting the cells in the box, which a lookup must then not read.
  void* data_for_lookups = nullptr;
  Box<4> being_set = {};
  Spares spares = {};
};

// A value for each cell of each block.
class FieldStorage : public Counted {
 public:
  static Shared<FieldStorage> create(const Shared<GridStorage>& grid, std::string_view label, const void* background,
                                     size_t size);

  virtual const Shared<GridStorage>& grid() const = 0;
  virtual const std::string& label() const = 0;
  virtual const void* background() const = 0;
  virtual void* data() const = 0;
  virtual FieldHeader* header() const = 0;
  // Throws Error for another grid or background.
  virtual void swap_values(FieldStorage& other) = 0;
};

// For messages.
std::string to_string(const Coord<4>& c, int rank);
std::string to_string(const Box<4>& box, int rank);
template <int R>
std::string to_string(const Box<R>& box) {
  return to_string(to_rank<4>(box), R);
}

// The box that this is an image of, or the whole length of a periodic axis that it covers. Throws DomainError if that
// is in two parts.
Box<4> wrap_box(const GridStorage& grid, Box<4> box, int rank);

// Throws Error unless the field belongs to the grid.
void require_field_of(const GridStorage* grid, const FieldStorage* field, std::string_view kernel);

// The object behind a handle. Throws Error for a handle that was default-constructed.
template <class Storage>
Storage& storage_of(const Shared<Storage>& handle) {
  require(static_cast<bool>(handle), "a grid or view was used before anything was assigned to it");
  return *handle.get();
}

}  // namespace sporos::detail

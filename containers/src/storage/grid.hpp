// The owner of a grid: it keeps the nodes, the lists and the fields in step with what kernels have done.
#pragma once

#include "removal.hpp"

#include <memory>
#include <vector>

namespace sporos::detail {

class Grid;

// Something that a grid has in each cell.
class Field {
 public:
  Field(const Field&) = delete;
  Field& operator=(const Field&) = delete;

  // Returns the cells to their empty state.
  virtual void reset(const Removal& removal) = 0;
  // The grid has been cleared, and the cells with it.
  virtual void cleared(Fills& /*fills*/) {}
  // Between kernels.
  virtual void settle() {}
  // Makes room for the active cells, if it has none for the others.
  virtual void follow() {}
  // Beyond the cells, which the grid counts.
  virtual size_t extra_bytes() const { return 0; }
  virtual FieldColumn column() const { return {name, cells->as<void>(), cells->item_bytes()}; }

 protected:
  // With an item for each cell, or for each word of a mask.
  enum class Items : std::uint8_t { by_cell, by_word };
  Field(const Shared<GridStorage>& grid, std::string_view label, const void* empty_item, size_t item_bytes,
        Items kind = Items::by_cell);
  ~Field();

  Grid& owner() const;
  AnySpace space() const;
  Pool& block_pool() const;
  const LevelShape& leaf() const;

  const Shared<GridStorage> shared_grid;
  const std::string name;
  std::unique_ptr<Column> cells;
};

// Throws Error for another grid or background.
void require_swappable(const FieldStorage& a, const FieldStorage& b, size_t item_bytes);

class Grid final : public GridStorage {
 public:
  Grid(AnySpace space, std::string_view label, const TreeShape& shape, const Box<4>* domain, unsigned periodic_axes);
  ~Grid() override;

  const std::string& label() const override { return nodes_.label; }
  AnySpace space() const override { return nodes_.space; }
  const GridArrays& arrays() const override { return nodes_.arrays; }

  void sync() override;
  void refresh() override;
  bool grow_for_retry() override;

  const Snapshot& snapshot() override;
  int64_t list_generations() const override { return generations_; }
  Version version() const override { return version_; }

  void follow_with_fields() override;

  int64_t active_count() override;
  int64_t block_count() override;
  int64_t brick_bound() override;
  Box<4> bounding_box() override;
  size_t memory_bytes() override;
  std::vector<FieldColumn> field_columns() const override;

  void reserve(int64_t blocks) override;
  void limit_blocks(int64_t blocks) override;
  void clear() override;
  void shrink_to_fit() override;

  Selection select(int level) override;
  void remove(const Selection& selection) override;

 private:
  friend class Field;

  std::exception_ptr describe(const Fault& fault, const std::string& where) const override;

  // Waits for the kernels, takes in what they did, and returns their fault.
  Fault catch_up(Exposure exposure);
  // For the kernels that the order of the grid's own instance does not cover.
  void wait_for_others(Exposure exposure) const;
  Removal removal_of(const Selection& selection);
  // Cells have been removed or moved. The first runs the fills, and the second waits too.
  void renumber(Fills& fills);
  void renumber();
  // Right after a removal, when no Cell is good.
  void close_gaps();

  Nodes nodes_;
  Lists lists_;
  std::vector<Field*> fields_;
  Buffer selection_;
  Buffer flags_;
  bool lists_are_current_ = false;
  bool has_appended_ = false;  // In the kernels that catch_up last waited for.
  int64_t generations_ = 0;
  Version version_;
};

}  // namespace sporos::detail

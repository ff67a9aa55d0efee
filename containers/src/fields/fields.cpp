// The two kinds of field: values, and lists.
#include <sporos/containers/storage/list_storage.hpp>
#include <sporos/core/dispatch/library_launch.hpp>

#include "../storage/grid.hpp"

#include <cstring>

namespace sporos::detail {
namespace {

// Copies the empty item from node 0.
template <class Word>
struct ResetValues {
  Removal removal;
  Word* data;
  int64_t item_words;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    prefetch_ahead(n);
    Word* const values = data;
    if (item_words == 1) {
      Word empty;
      __builtin_memcpy(&empty, values, sizeof(Word));
      return removal.for_each_cell(n, [&](int64_t cell) { __builtin_memcpy(values + cell, &empty, sizeof(Word)); });
    }
    removal.for_each_cell(n, [&, words = item_words](int64_t cell) {
      for (int64_t w = 0; w < words; ++w) __builtin_memcpy(values + cell * words + w, values + w, sizeof(Word));
    });
  }

  SPOROS_INLINE void prefetch_ahead(int64_t n) const {
    removal.prefetch_selection(removal.ahead(n, 16));
    const int64_t later = removal.ahead(n, 2);
    const Word* values = data + removal.brick(later) * removal.brick_cells * item_words;
    for (int64_t w = 0; w < removal.words; ++w) {
      const uint64_t going = removal.word(later, w);
      // With no branch: a part in which no cell goes asks for the brick's first line instead.
      for (int first = 0; first < 64; first += 16) {
        prefetch_to_write(values + ((64 * w + first) * item_words & -int64_t{(going >> first & 0xFFFF) != 0}));
      }
    }
  }
};

// The same with a thread for each word of each cell, where there are threads to spare.
template <class Word>
struct ResetWords {
  Removal removal;
  Word* data;
  int64_t item_words;

  SPOROS_FUNCTION void operator()(int64_t i) const {
    const int64_t n = i / (removal.brick_cells * item_words);
    const int64_t in_brick = i % (removal.brick_cells * item_words);
    const int64_t cell = in_brick / item_words;
    if ((removal.word(n, cell / 64) >> cell % 64 & 1) == 0) return;
    data[removal.brick(n) * removal.brick_cells * item_words + in_brick] = data[in_brick % item_words];
  }
};

class Values final : public FieldStorage, Field {
 public:
  Values(const Shared<GridStorage>& grid, std::string_view label, const void* background, size_t size)
      : Field(grid, label, background, size), header_(space(), name + "::header") {
    header_.allocate(spares_offset() + Spares::bytes(space(), size));
    show_values();
    runtime(space()).wait(space());  // The view may be used on any instance.
  }

  const Shared<GridStorage>& grid() const override { return shared_grid; }
  const std::string& label() const override { return name; }
  const void* background() const override { return cells->empty_item(); }
  void* data() const override { return cells->as<void>(); }
  FamilyArray array() const override {
    return {&shared_grid->arrays().status->version.stamp, cells->as<char>(), static_cast<int64_t>(cells->item_bytes())};
  }
  FieldHeader* header() const override { return header_.as<FieldHeader>(); }

  void swap_values(FieldStorage& given) override {
    require_swappable(*this, given, cells->item_bytes());
    auto& other = static_cast<Values&>(given);
    cells.swap(other.cells);
    show_values();
    other.show_values();
  }

 private:
  // The spare values follow the header.
  size_t spares_offset() const { return round_up(sizeof(FieldHeader), cells->item_bytes()); }

  void show_values() const {
    const FieldHeader shown{data(), data(), {}, {header_.as<char>() + spares_offset()}};
    fill_items(space(), header(), 1, &shown, sizeof(shown));
  }

  size_t extra_bytes() const override { return header_.bytes(); }
  void reset(const Removal& removal) override {
    with_word_for(cells->item_bytes(), data(), data(), [&]<class Word>(Word /*type*/) {
      const auto words = static_cast<int64_t>(cells->item_bytes() / sizeof(Word));
      if (space().on_host()) {
        launch(parallel_for, "sporos::remove::values", space(), removal.brick_count(),
               ResetValues<Word>{removal, cells->as<Word>(), words});
      } else {
        launch(parallel_for, "sporos::remove::values", space(), removal.brick_count() * removal.brick_cells * words,
               ResetWords<Word>{removal, cells->as<Word>(), words});
      }
    });
  }

  Buffer header_;
};

struct FreeChunks {
  Removal removal;
  ListHead* heads;
  ChunkPool chunks;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    removal.for_each_cell(n, [&](int64_t cell) {
      int size_class = 0;
      for (uint32_t chunk = heads[cell].first_chunk; chunk != 0;) {
        const uint32_t next = *chunks.link(chunk);
        chunks.give_back(size_class++, chunk);
        chunk = next;
      }
      heads[cell] = {};
    });
  }
};

class ItemLists final : public ListStorage, Field {
 public:
  ItemLists(const Shared<GridStorage>& grid, std::string_view label, size_t unit_bytes)
      : Field(grid, label, nullptr, sizeof(ListHead)),
        status_(space(), name + "::status"),
        pool_(space(), &status_.room_for<ChunkStatus>(1)->counts, UINT32_MAX - 1, unit_bytes / 4),
        units_(pool_, name + "::items", 1, unit_bytes, Column::Role::self_clearing),
        chunks_{units_.as<char>(), unit_bytes, status_.as<ChunkStatus>(), pool_.supply()} {
    runtime(space()).set_bytes(space(), chunks_.status, 0, sizeof(ChunkStatus));
    pool_.settle(0);
  }

  const std::string& label() const override { return name; }
  ListHead* heads() const override { return cells->as<ListHead>(); }
  const ChunkPool& chunks() const override { return chunks_; }

  void reserve(int64_t units) override {
    owner().refresh();
    if (units <= pool_.max_nodes() && pool_.reserve(units)) return;
    throw CapacityError("CellList '" + name + "' cannot reserve " + std::to_string(units) + " times " +
                        std::to_string(chunks_.unit_bytes) + " bytes");
  }

  void clear() override {
    owner().sync();
    cells->reset(0, block_pool().highest() + 1);
    Fills fills(space());
    cleared(fills);
    fills.run();
    runtime(space()).wait(space());  // The next kernel may be on another instance.
  }

 private:
  void reset(const Removal& removal) override {
    launch(parallel_for, "sporos::remove::lists", space(), removal.brick_count(),
           FreeChunks{removal, heads(), chunks_});
  }
  void cleared(Fills& fills) override {
    fills.set(+chunks_.status->free_chunks, 0, std::extent_v<decltype(ChunkStatus::free_chunks)>);
    pool_.reset(fills);
  }
  void settle() override { pool_.settle(fetch(space(), &chunks_.status->counts.taken)); }
  size_t extra_bytes() const override { return status_.bytes() + pool_.bytes(); }

  Buffer status_;
  Pool pool_;
  Column units_;
  ChunkPool chunks_;
};

}  // namespace

Field::Field(const Shared<GridStorage>& grid, std::string_view label, const void* empty_item, size_t item_bytes,
             Items kind)
    : shared_grid(grid), name(label) {
  const bool by_cell = kind == Items::by_cell;
  const int64_t items = owner().nodes_.shape.bricks_per_block() * (by_cell ? leaf().volume() : leaf().words());
  if (!owner().is_exposed()) block_pool().trim_headroom(saturating_product(static_cast<size_t>(items), item_bytes));
  cells = std::make_unique<Column>(block_pool(), name, items, item_bytes,
                                   by_cell ? Column::Role::cells : Column::Role::plain, empty_item);
  owner().fields_.push_back(this);
}

Field::~Field() { std::erase(owner().fields_, this); }

Grid& Field::owner() const { return static_cast<Grid&>(*shared_grid.get()); }
AnySpace Field::space() const { return owner().space(); }
const LevelShape& Field::leaf() const { return owner().nodes_.shape.levels[owner().nodes_.shape.leaf()]; }
Pool& Field::block_pool() const { return owner().nodes_.blocks(); }

Shared<FieldStorage> FieldStorage::create(const Shared<GridStorage>& grid, std::string_view label,
                                          const void* background, size_t size) {
  require_outside_kernel("making a view");
  return Shared<FieldStorage>(new Values(grid, label, background, size));
}

Shared<ListStorage> ListStorage::create(const Shared<GridStorage>& grid, std::string_view label, size_t unit_bytes) {
  require_outside_kernel("making a list");
  storage_of(grid);
  return Shared<ListStorage>(new ItemLists(grid, label, unit_bytes));
}

void require_swappable(const FieldStorage& a, const FieldStorage& b, size_t item_bytes) {
  require_outside_kernel("swap_values");
  require_field_of(a.grid().get(), &b, "swap_values");
  if (std::memcmp(a.background(), b.background(), item_bytes) == 0) return;
  throw Error("swap_values: '" + a.label() + "' and '" + b.label() +
              "' have different backgrounds, which their inactive cells would exchange too");
}

void require_field_of(const GridStorage* grid, const FieldStorage* field, std::string_view kernel) {
  if (field->grid().get() == grid) return;
  throw_launch_error(kernel, "view '" + field->label() + "' belongs to grid '" + field->grid()->label() +
                                 "', not to this grid '" + grid->label() + "'");
}

}  // namespace sporos::detail

// A packed view's table of rows is an array of the grid's blocks, so it grows, moves and is cleared with them.
#include <sporos/containers/storage/packed_storage.hpp>
#include <sporos/core/dispatch/library_launch.hpp>

#include "../storage/grid.hpp"

#include <optional>

namespace sporos::detail {
namespace {

// Values as so many words in each plane.
template <class Word>
struct Planes {
  Word* values;
  int64_t stride;
  int64_t item_words;
  int count;

  SPOROS_INLINE Word* at(int plane, int64_t row) const { return values + (plane * stride + row) * item_words; }
  SPOROS_INLINE void copy(int plane, int64_t row, const Planes& from, int64_t from_row, int64_t rows = 1) const {
    for (int64_t w = 0; w < rows * item_words; ++w)
      __builtin_memcpy(at(plane, row) + w, from.at(plane, from_row) + w, sizeof(Word));
  }
};

// Gives each word of the listed masks its rows, and takes its values along.
template <class Word>
struct Repack {
  BrickList bricks;
  int64_t brick_words;
  NumberedWord* words;
  Planes<Word> from;
  Planes<Word> to;

  SPOROS_FUNCTION void operator()(int64_t i, int64_t& before, bool is_final) const {
    const NumberedWord now{bricks.masks[i], before + 1};
    before += popcount(now.mask);
    if (!is_final) return;
    NumberedWord& word = words[bricks.entries[i / brick_words].node * brick_words + i % brick_words];
    const NumberedWord old = word;
    word = now;
    for (int plane = 0; plane < to.count; ++plane) {
      if (old.mask == now.mask) {
        to.copy(plane, now.first_row, from, old.first_row, popcount(now.mask));
        continue;
      }
      int64_t row = now.first_row;
      for (uint64_t left = now.mask; left != 0; left &= left - 1) {
        const auto bit = static_cast<unsigned>(lowest_bit(left));
        to.copy(plane, row++, from, old.has(bit) ? old.row(bit) : 0);
      }
    }
  }
};

// A cell that goes keeps its row for now, with the background. A word that has no cells left is forgotten at once,
// since its brick may leave the lists.
template <class Word>
struct ResetRows {
  Removal removal;
  NumberedWord* words;
  Planes<Word> planes;

  SPOROS_FUNCTION void operator()(int64_t i) const {
    const int64_t n = i / removal.words;
    NumberedWord& word = words[removal.brick(n) * removal.words + i % removal.words];
    const uint64_t going = removal.word(n, i % removal.words);
    if (going == removal.snapshot.bricks.masks[i]) word = {};
    for (uint64_t left = going & word.mask; left != 0; left &= left - 1) {
      const int64_t row = word.row(static_cast<unsigned>(lowest_bit(left)));
      for (int plane = 0; plane < planes.count; ++plane) planes.copy(plane, row, planes, 0);
    }
  }
};

class PackedValues final : public PackedStorage, Field {
 public:
  PackedValues(const Shared<GridStorage>& grid, std::string_view label, const void* background, size_t size, int planes)
      : Field(grid, label, nullptr, sizeof(NumberedWord), Items::by_word),
        background_(static_cast<const char*>(background), static_cast<const char*>(background) + size),
        planes_(planes),
        header_(space(), name + "::header") {
    header_.allocate(sizeof(PackedHeader));
    show(allocate(0));
    follow();
  }

  const Shared<GridStorage>& grid() const override { return shared_grid; }
  const std::string& label() const override { return name; }
  const void* background() const override { return background_.data(); }
  void* data() const override { return shown_.data; }
  FieldHeader* header() const override { return header_.as<PackedHeader>(); }
  const PackedHeader& shown() const override { return shown_; }
  int64_t rows() const override { return rows_.count; }
  size_t bytes() const override {
    return extra_bytes() + static_cast<size_t>(owner().brick_bound() * leaf().words()) * sizeof(NumberedWord);
  }

  bool wants_notice() const override { return true; }
  void before_kernel() override { follow(); }

  void follow() override {
    owner().refresh();
    if (rows_.version == owner().version()) return;
    const BrickList bricks = owner().snapshot().bricks;
    Rows next = allocate(owner().active_count());
    next.version = owner().version();
    if (runtime(space()).has_many_instances()) runtime(space()).wait_for_all();
    with_word([&]<class Word>(Word /*type*/) {
      launch(parallel_scan, "sporos::packed::follow", space(), bricks.count * leaf().words(),
             Repack<Word>{bricks, leaf().words(), cells->as<NumberedWord>(), planes_of<Word>(rows_),
                          planes_of<Word>(next)});
    });
    show(std::move(next));
  }

  void follow_or_throw() override {
    if (!is_in_any_kernel()) return follow();
    throw Error(
        "a cell of the packed view '" + name + "' was set by the kernel that activated it. Set it in a later " +
        "kernel; call grid.sync() before one that Sporos does not launch, or that captures the view by reference");
  }

  void swap_values(FieldStorage& given) override {
    require_swappable(*this, given, background_.size());
    auto& other = static_cast<PackedValues&>(given);
    cells.swap(other.cells);
    std::swap(rows_, other.rows_);
    show();
    other.show();
  }

 private:
  struct Rows {
    std::unique_ptr<Buffer> values;
    int64_t count = 0;
    int64_t stride = 0;
    std::optional<Version> version;  // Of the grid, if they are just its active cells.
  };

  size_t plane_bytes() const { return background_.size() / static_cast<size_t>(planes_); }

  template <class F>
  void with_word(const F& f) const {
    with_word_for(plane_bytes(), nullptr, nullptr, f);
  }
  template <class Word>
  Planes<Word> planes_of(const Rows& rows) const {
    return {rows.values->as<Word>(), rows.stride, static_cast<int64_t>(plane_bytes() / sizeof(Word)), planes_};
  }

  // With only the background set. The same row of different planes falls in different sets of the cache.
  Rows allocate(int64_t count) const {
    Rows rows{std::make_unique<Buffer>(space(), name), count, planes_ == 1 ? count + 1 : round_up(count, 32) + 8, {}};
    rows.values->allocate(saturating_product(static_cast<size_t>(rows.stride), background_.size()));
    Fills fills(space());
    for (size_t at = 0; at < background_.size(); at += plane_bytes())
      fills.add(rows.values->as<char>() + at * static_cast<size_t>(rows.stride), 1, &background_[at], plane_bytes());
    fills.run();
    return rows;
  }

  void show() {
    shown_.data = shown_.data_for_lookups = rows_.values->as<void>();
    shown_.stride = rows_.stride;
    shown_.words = cells->as<NumberedWord>();
    fill_items(space(), header(), 1, &shown_, sizeof(shown_));
  }
  // The old rows go last, which on a device waits for the kernels that read them.
  void show(Rows next) {
    std::swap(rows_, next);
    show();
  }

  void reset(const Removal& removal) override {
    rows_.version.reset();
    with_word([&]<class Word>(Word /*type*/) {
      launch(parallel_for, "sporos::remove::rows", space(), removal.brick_count() * removal.words,
             ResetRows<Word>{removal, cells->as<NumberedWord>(), planes_of<Word>(rows_)});
    });
  }
  size_t extra_bytes() const override { return rows_.values->bytes() + header_.bytes(); }
  FieldColumn column() const override { return {name, nullptr, 0}; }

  Notice notice_;
  std::vector<char> background_;
  int planes_;
  Buffer header_;
  PackedHeader shown_;
  Rows rows_;
};

}  // namespace

Shared<FieldStorage> PackedStorage::create(const Shared<GridStorage>& grid, std::string_view label,
                                           const void* background, size_t size, int planes) {
  require_outside_kernel("making a view");
  return Shared<FieldStorage>(new PackedValues(grid, label, background, size, planes));
}

}  // namespace sporos::detail

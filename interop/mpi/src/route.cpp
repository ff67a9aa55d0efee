#include "route.hpp"

#include <sporos/core/dispatch/library_launch.hpp>

namespace sporos::detail {
namespace {

enum class Move : std::uint8_t { pack, unpack, unpack_unless_background };

// A fixed length of 0 stands for any.
template <Move Kind, class Word, int FixedWords>
struct MoveValues {
  Word* data;
  const int64_t* cells;
  Word* packed;
  int64_t item_words;

  SPOROS_INLINE void operator()(int64_t n) const {
    const int64_t words = FixedWords > 0 ? FixedWords : item_words;
    Word* in_view = data + cells[n] * words;
    Word* in_pack = packed + n * words;
    if (Kind == Move::unpack_unless_background && is_background(in_pack, words)) return;
    for (int64_t w = 0; w < words; ++w) {
      __builtin_memcpy((Kind == Move::pack ? in_pack : in_view) + w, (Kind == Move::pack ? in_view : in_pack) + w,
                       sizeof(Word));
    }
  }

  // The first value of a view is in the shared empty block.
  SPOROS_INLINE bool is_background(const Word* item, int64_t words) const {
    for (int64_t w = 0; w < words; ++w) {
      Word background = 0;
      __builtin_memcpy(&background, data + w, sizeof(Word));
      if (item[w] != background) return false;
    }
    return true;
  }
};

template <Move Kind>
void move_values(AnySpace space, void* data, size_t item_bytes, const int64_t* cells, char* packed, int64_t count) {
  constexpr std::string_view label = Kind == Move::pack ? "sporos::mpi::pack" : "sporos::mpi::unpack";
  if (count == 0) return;
  with_word_for(item_bytes, data, packed, [&]<class Word>(Word /*type*/) {
    const auto words = static_cast<int64_t>(item_bytes / sizeof(Word));
    auto* view = static_cast<Word*>(data);
    auto* pack = reinterpret_cast<Word*>(packed);
    if (words == 1) return launch(parallel_for, label, space, count, MoveValues<Kind, Word, 1>{view, cells, pack, 1});
    launch(parallel_for, label, space, count, MoveValues<Kind, Word, 0>{view, cells, pack, words});
  });
}

size_t bytes_of(int64_t count, size_t item_bytes) { return static_cast<size_t>(count) * item_bytes; }

char* room_for(Buffer& buffer, int64_t count, size_t item_bytes) {
  return buffer.room_for<char>(count * static_cast<int64_t>(item_bytes));
}

}  // namespace

void Stops::assign(const BricksByRank& bricks, const LevelShape& leaf) {
  std::vector<int64_t> places;
  for (size_t rank = 0; rank < bricks.size(); ++rank) {
    const int64_t first = std::ssize(places);
    for (const Brick& brick : bricks[rank]) {
      int64_t start = brick.node * leaf.volume();
      for (uint64_t word : brick.cells.words) {
        for (; word != 0; word &= word - 1) places.push_back(start + lowest_bit(word));
        start += 64;
      }
    }
    if (!bricks[rank].empty()) peers.push_back({static_cast<int>(rank), first, std::ssize(places) - first});
  }
  cells = upload(space, buffer, places);
  count = std::ssize(places);
}

Shipment::Shipment(AnySpace space)
    : space_(space),
      staged_(space, "sporos::mpi::staged"),
      outgoing_(AnySpace(), "sporos::mpi::outgoing"),
      incoming_(AnySpace(), "sporos::mpi::incoming"),
      compared_(AnySpace(), "sporos::mpi::compared") {}

void Shipment::pack(const SpreadField& field, const Stops& from, const Stops& to) {
  field_ = field.values.get();
  item_bytes_ = field.item_bytes;
  from_ = &from;
  to_ = &to;
  room_for(incoming_, to.count, item_bytes_);
  if (!space_.on_host()) room_for(staged_, max(from.count, to.count), item_bytes_);
  gather_cells(field_->data(), item_bytes_, from, staged_, outgoing_);
}

bool Shipment::differs(const Stops& stops, const Buffer& values) {
  if (stops.count == 0) return false;
  gather_cells(field_->data(), item_bytes_, stops, staged_, compared_);
  return std::memcmp(compared_.as<char>(), values.as<char>(), bytes_of(stops.count, item_bytes_)) != 0;
}

void Shipment::post(Communicator& ranks) {
  for (const auto& [rank, first, count] : to_->peers) {
    ranks.receive(rank, incoming_.as<char>() + bytes_of(first, item_bytes_), bytes_of(count, item_bytes_));
  }
  for (const auto& [rank, first, count] : from_->peers) {
    ranks.send(rank, outgoing_.as<char>() + bytes_of(first, item_bytes_), bytes_of(count, item_bytes_));
  }
}

char* Shipment::arrived() {
  if (space_.on_host()) return incoming_.as<char>();
  copy_now(space_, staged_.as<char>(), incoming_.as<char>(), bytes_of(to_->count, item_bytes_));
  return staged_.as<char>();
}

void Shipment::overwrite() {
  move_values<Move::unpack>(space_, field_->data(), item_bytes_, to_->cells, arrived(), to_->count);
}

void Shipment::overwrite_unless_background() {
  char* values = arrived();
  for (const auto& [rank, first, count] : to_->peers) {
    move_values<Move::unpack_unless_background>(space_, field_->data(), item_bytes_, to_->cells + first,
                                                values + bytes_of(first, item_bytes_), count);
  }
}

void Shipment::add(AddValues add_values) {
  const char* values = arrived();
  for (const auto& [rank, first, count] : to_->peers) {
    add_values(space_, field_->data(), to_->cells + first, values + bytes_of(first, item_bytes_), count);
  }
}

void gather_cells(void* data, size_t item_bytes, const Stops& stops, Buffer& staged, Buffer& buffer) {
  char* values = room_for(buffer, stops.count, item_bytes);
  char* packed = stops.space.on_host() ? values : room_for(staged, stops.count, item_bytes);
  move_values<Move::pack>(stops.space, data, item_bytes, stops.cells, packed, stops.count);
  if (!stops.space.on_host()) copy_now(stops.space, values, packed, bytes_of(stops.count, item_bytes));
}

void set_cells(const SpreadField& field, const Stops& stops, const void* value) {
  if (stops.count == 0) return;
  Buffer buffer(stops.space, "sporos::mpi::staged");
  char* values = room_for(buffer, stops.count, field.item_bytes);
  fill_items(stops.space, values, stops.count, value, field.item_bytes);
  move_values<Move::unpack>(stops.space, field.values->data(), field.item_bytes, stops.cells, values, stops.count);
  runtime(stops.space).wait(stops.space);
}

}  // namespace sporos::detail

// Types at their limits. With BEYOND set to 1 each is one step past, and the compiler must name that limit.
#include <sporos/containers/tree/tree.hpp>
#include <sporos/core.hpp>

#ifndef BEYOND
#define BEYOND 0
#endif

namespace sp = sporos;

template <int... Levels>
auto tree_of(std::integer_sequence<int, Levels...>) -> sp::Tree<sp::Dense<Levels + 1>...>;

sp::Coord<4 + BEYOND> most_axes;
sp::Dense<1 << 15, (1 << 15) + BEYOND> most_children;
sp::Dense<1 - BEYOND> least_extent;
decltype(tree_of(std::make_integer_sequence<int, 8 + BEYOND>())) most_levels;
sp::Tree<sp::Pointer<(1 << 20) + BEYOND>, sp::Dense<1 << 10>> widest_span;
sp::Rank<6 + BEYOND> highest_rank;
sp::LaunchBounds<1024 + BEYOND> most_threads;
sp::StaticBatchSize<1 - BEYOND> least_batch;

template <class T, int Rank>
struct Pointers : Pointers<T*, Rank - 1> {};
template <class T>
struct Pointers<T, 0> {
  using View = sp::View<T, sp::HostSpace>;
};

void copy(const Pointers<int, 8 + BEYOND>::View& view) { sp::deep_copy(view, view); }

void reduce(sp::Vec<char, 1024 + BEYOND>& result) {
  sp::parallel_reduce(sp::RangePolicy<sp::Cuda>(0, 1), [](int, sp::Vec<char, 1024 + BEYOND>&) {}, result);
}

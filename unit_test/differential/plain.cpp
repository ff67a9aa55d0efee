#include "plain.hpp"

#include <algorithm>
#include <numeric>

namespace differential {
namespace {

std::vector<Coord> active_cells_of_block(const Setup& setup, const Coord& origin) {
  std::vector<Coord> cells;
  for (int m = 0; m < setup.leaf.volume(); ++m) {
    if (const Coord c = origin + setup.leaf.offset(m); setup.is_active(c)) cells.push_back(c);
  }
  return cells;
}

bool is_block_origin(const Leaf& leaf, const Coord& c) {
  return c[0] % leaf.extents[0] == 0 && c[1] % leaf.extents[1] == 0 && c[2] % leaf.extents[2] == 0;
}

// For each cell of the domain, whether it is still active.
std::vector<double> survivors(const Setup& setup, const std::vector<Site>& items, const std::vector<double>& values) {
  std::vector<double> is_active(size);
  for (int n = 0; n < size; ++n) is_active[n] = setup.is_active(point(n));
  for (size_t i = 0; i < items.size(); ++i) {
    if (static_cast<int>(values[i]) % 3 != 0) continue;
    is_active[items[i].n] = 0;
    if (setup.items != Items::blocks) continue;
    for (const Coord& c : active_cells_of_block(setup, items[i].c)) is_active[flat(c)] = 0;
  }
  return is_active;
}

}  // namespace

std::vector<Site> sites(const Setup& setup) {
  std::vector<Site> all;
  if (setup.items == Items::particles) {
    for (int n = 0; n < particle_count; ++n) all.push_back({n, setup.home_of(n)});
    return all;
  }
  const bool is_within = setup.items == Items::indices_within || setup.items == Items::cells_within;
  const auto add = [&](const Coord& c) {
    if (!is_within || window.contains(c)) all.push_back({flat(c), c});
  };
  for (int n = 0; n < size; ++n) {
    if (setup.items == Items::indices || setup.items == Items::indices_within) {
      add(point(n));
    } else if (is_block_origin(setup.leaf, point(n))) {
      const std::vector<Coord> cells = active_cells_of_block(setup, point(n));
      if (setup.items != Items::blocks) {
        std::for_each(cells.begin(), cells.end(), add);
      } else if (!cells.empty()) {
        add(point(n));
      }
    }
  }
  return all;
}

Outcome with_results(const Setup& setup, const std::vector<double>& values, Outcome effects) {
  const std::vector<Site> items = sites(setup);
  std::vector<double>& out = effects.at("out");
  std::vector<double>& results = effects.at("results");
  std::vector<double> before(values.size());
  std::exclusive_scan(values.begin(), values.end(), before.begin(), 0.0);
  const double total = before.back() + values.back();

  switch (setup.result) {
    case Result::store:
      for (size_t i = 0; i < items.size(); ++i) out[items[i].n] = values[i];
      break;
    case Result::sum:
      results = {total};
      break;
    case Result::locate: {
      const auto highest = std::max_element(values.begin(), values.end());
      results = {total, *highest, static_cast<double>(items[highest - values.begin()].n)};
      break;
    }
    case Result::scan:
      for (size_t i = 0; i < items.size(); ++i) out[items[i].n] = before[i];
      results = {total};
      break;
    case Result::remove:
      results = survivors(setup, items, values);
      break;
    case Result::deposit:
      for (size_t i = 0; i < items.size(); ++i) {
        out[flat(items[i].c)] += values[i];
        out[flat(items[i].c + Coord(values[i] > 0 ? 1 : -1, 0, 1))] -= 1;
      }
      break;
  }
  return effects;
}

}  // namespace differential

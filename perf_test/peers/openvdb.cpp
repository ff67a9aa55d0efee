// The sparse workloads through OpenVDB. They share one file because its headers are slow to compile.
#include <openvdb/version.h>
// Its tools are then compiled here, with the same flags as Sporos, and not taken from its library.
#undef OPENVDB_USE_EXPLICIT_INSTANTIATION
#include <openvdb/openvdb.h>
#include <openvdb/tools/Morphology.h>
#include <openvdb/tree/LeafManager.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>
#include <tbb/scalable_allocator.h>

#include "peers.hpp"

#include <optional>

namespace bench::with_openvdb {
namespace {

using openvdb::Coord;
using Tree = openvdb::FloatTree;
using Leaf = Tree::LeafNodeType;
using Leaves = openvdb::tree::LeafManager<Tree>;
// These do not register with their tree, which makes them cheaper to create.
using Reader = openvdb::tree::ValueAccessor<const Tree, false>;
using Writer = openvdb::tree::ValueAccessor<Tree, false>;
using Range = tbb::blocked_range<size_t>;

void write(Tree& tree, const Points& points, const Range& range) {
  Writer writer(tree);
  for (size_t n = range.begin(); n < range.end(); ++n) {
    const auto [i, j, k] = points[n];
    writer.setValue({i, j, k}, value_at(i, j, k));
  }
}

Tree tree_of(const Points& points) {
  Tree tree(0);
  write(tree, points, {0, points.size()});
  return tree;
}

// The two trees have the same topology, so their leaves have the same numbers.
struct Volume {
  Tree x;
  Tree y{x, 0.0f, openvdb::TopologyCopy()};
  Leaves x_leaves{x};
  Leaves y_leaves{y};

  explicit Volume(const Shape& shape) : x(tree_of(shape.points(shape.built_in))) {}
};

Volume& volume_of(const Shape& shape) {
  auto& volume = cached<Volume>(shape);
  for (size_t n = 0; n < volume.y_leaves.leafCount(); ++n) volume.y_leaves.leaf(n).fill(0.0f);
  return volume;
}

double sum_of_powers(const Tree& tree, int power) {
  double sum = 0;
  for (auto leaf = tree.cbeginLeaf(); leaf; ++leaf) {
    for (auto cell = leaf->cbeginValueOn(); cell; ++cell) sum += power == 1 ? *cell : *cell * *cell;
  }
  return sum;
}

// Calls f(reader of x, leaf of x, values of x, values of y) for each leaf.
template <class F>
void for_leaves(const Volume& volume, const F& f) {
  tbb::parallel_for(Range(0, volume.x_leaves.leafCount(), 16), [&](const Range& range) {
    const Reader reader(volume.x);
    for (size_t n = range.begin(); n < range.end(); ++n) {
      const Leaf& leaf = volume.x_leaves.leaf(n);
      f(reader, leaf, leaf.buffer().data(), volume.y_leaves.leaf(n).buffer().data());
    }
  });
}

template <class F>
Trial on_leaves(const Shape& shape, int power, const F& f) {
  const Volume& volume = volume_of(shape);
  return {[&volume, f] { for_leaves(volume, f); }, [&volume, power] { return sum_of_powers(volume.y, power); }};
}

template <class Source>
double sum_at(const Source& source, std::span<const Point> points, const Range& range) {
  double sum = 0;
  for (size_t n = range.begin(); n < range.end(); ++n) sum += source.getValue(Coord(points[n].data()));
  return sum;
}

}  // namespace

std::string start(int threads) {
  static const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, static_cast<size_t>(threads));
  openvdb::initialize();
  return openvdb::getLibraryVersionString();
}

Points read_cells(const std::string& path) {
  openvdb::io::File file(path);
  file.open();
  const auto grid = openvdb::gridPtrCast<openvdb::FloatGrid>(file.readGrid(file.beginName().gridName()));
  if (!grid) throw std::runtime_error(path + " does not begin with a grid of floats");
  Points points;
  for (auto leaf = grid->tree().cbeginLeaf(); leaf; ++leaf) {
    for (auto cell = leaf->cbeginValueOn(); cell; ++cell) {
      const Coord c = cell.getCoord();
      points.push_back({c.x(), c.y(), c.z()});
    }
  }
  return points;
}

Trial laplace(const Shape& shape) {
  return on_leaves(shape, 2, [](const Reader& reader, const Leaf& leaf, const float* x, float* y) {
    for (auto cell = leaf.getValueMask().beginOn(); cell; ++cell) {
      const Coord c = leaf.offsetToGlobalCoord(cell.pos());
      const auto u = [&](int i, int j, int k) { return reader.getValue(c.offsetBy(i, j, k)); };
      y[cell.pos()] =
          u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1) - 6 * x[cell.pos()];
    }
  });
}

// What an expert might write instead: the six neighbouring leaves are looked up once, and taps index their buffers.
Trial laplace_on_buffers(const Shape& shape) {
  return on_leaves(shape, 2, [](const Reader& reader, const Leaf& leaf, const float* x, float* y) {
    static constexpr float background[Leaf::SIZE] = {};
    const auto beside = [&](int i, int j, int k) {
      const Leaf* other = reader.probeConstLeaf(leaf.origin().offsetBy(8 * i, 8 * j, 8 * k));
      return other != nullptr ? other->buffer().data() : background;
    };
    const float* const below[] = {beside(-1, 0, 0), beside(0, -1, 0), beside(0, 0, -1)};
    const float* const above[] = {beside(1, 0, 0), beside(0, 1, 0), beside(0, 0, 1)};
    for (auto cell = leaf.getValueMask().beginOn(); cell; ++cell) {
      const unsigned n = cell.pos();
      const auto pair = [&](int axis, unsigned step) {
        const unsigned place = n / step % 8;
        return (place > 0 ? x[n - step] : below[axis][n + 7 * step]) +
               (place < 7 ? x[n + step] : above[axis][n - 7 * step]);
      };
      y[n] = pair(0, 64) + pair(1, 8) + pair(2, 1) - 6 * x[n];
    }
  });
}

Trial axpy(const Shape& shape) {
  return on_leaves(shape, 1, [](const Reader&, const Leaf& leaf, const float* x, float* y) {
    for (auto cell = leaf.getValueMask().beginOn(); cell; ++cell) y[cell.pos()] += 2 * x[cell.pos()];
  });
}

Trial read(const Shape& shape, Order order, Lookup lookup) {
  return trial_returning([lookup, &tree = volume_of(shape).x, points = shape.queries(order)] {
    const auto add = [&](const Range& range, double sum) {
      return sum + (lookup == Lookup::accessor ? sum_at(Reader(tree), points, range) : sum_at(tree, points, range));
    };
    return tbb::parallel_reduce(Range(0, points.size(), 4096), 0.0, add, std::plus());
  });
}

// A tree for each thread, and a merge. Freeing the trees is not timed.
Trial activate(const Shape& shape, Order order, Memory memory) {
  const auto trees = std::make_shared<tbb::enumerable_thread_specific<Tree>>();
  const auto work = [trees, &points = shape.points(order)] {
    tbb::parallel_for(Range(0, points.size(), 4096), [&](const Range& range) { write(trees->local(), points, range); });
    for (auto tree = trees->begin() + 1; tree != trees->end(); ++tree) trees->begin()->merge(*tree);
  };
  const auto prepare = [trees, memory] {
    trees->clear();
    if (memory == Memory::fresh) scalable_allocation_command(TBBMALLOC_CLEAN_ALL_BUFFERS, nullptr);
  };
  return {work, [trees] { return sum_of_powers(*trees->begin(), 1); }, prepare};
}

Trial reshape(const Shape& shape, Morphology how, bool by_cube) {
  namespace tools = openvdb::tools;
  const auto tree = std::make_shared<std::optional<Tree>>();
  const auto work = [tree, how, neighbours = by_cube ? tools::NN_FACE_EDGE_VERTEX : tools::NN_FACE] {
    if (how == Morphology::dilate) return tools::dilateActiveValues(**tree, 1, neighbours, tools::IGNORE_TILES);
    tools::erodeActiveValues(**tree, 1, neighbours, tools::IGNORE_TILES);
  };
  return {work, [tree] { return static_cast<double>((*tree)->activeVoxelCount()); },
          [tree, &source = volume_of(shape).x] { tree->emplace(source); }};
}

}  // namespace bench::with_openvdb

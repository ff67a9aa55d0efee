#include "repair.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace mpm3d {
namespace {

// A position rounded to 16 bits an axis, so that corners that nearly coincide become one vertex.
using Vertex = std::uint64_t;
constexpr float steps = 65535;

Vertex weld(const Point& p) {
  const auto round = [](float x) { return static_cast<Vertex>(std::llrint(x * steps)); };
  return round(p[0]) | round(p[1]) << 16 | round(p[2]) << 32;
}

Point position(Vertex v) { return (1 / steps) * Point{float(v & 0xffff), float(v >> 16 & 0xffff), float(v >> 32)}; }

struct Face {
  std::array<Vertex, 3> vertices;  // ascending
  int given;                       // the file's winding relative to `vertices`: 1, -1, or 0 if it has both
  int side = 0;                    // the repaired winding; 0 until the face is part of a patch
  struct Link {
    std::uint32_t face;
    int relative_side;  // 0 where the edge does not have exactly one other face
  };
  std::array<Link, 3> links{};
  bool at_junction = false;  // an edge has three faces or more

  Triangle triangle(int winding) const {
    return {position(vertices[0]), position(vertices[winding > 0 ? 1 : 2]), position(vertices[winding > 0 ? 2 : 1])};
  }
};

// Faces that are connected across edges with exactly two faces.
struct Patch {
  std::vector<std::uint32_t> faces;
  Bounds bounds;
  int side = 1;       // multiplies the side of each face; 0 drops the patch
  double volume = 0;  // signed, for side = 1
  bool closed = true;
};

std::vector<Face> distinct_faces(const Mesh& mesh) {
  std::vector<std::pair<std::array<Vertex, 3>, int>> copies;
  copies.reserve(mesh.triangles.size());
  for (const Triangle& triangle : mesh.triangles) {
    std::array v{weld(triangle[0]), weld(triangle[1]), weld(triangle[2])};
    const int inversions = (v[0] > v[1]) + (v[0] > v[2]) + (v[1] > v[2]);
    std::ranges::sort(v);
    if (v[0] != v[1] && v[1] != v[2]) copies.emplace_back(v, inversions % 2 ? -1 : 1);
  }
  std::ranges::sort(copies);

  std::vector<Face> faces;
  faces.reserve(copies.size());
  for (const auto& [vertices, winding] : copies) {
    if (faces.empty() || faces.back().vertices != vertices) faces.push_back({vertices, winding});
    if (faces.back().given != winding) faces.back().given = 0;
  }
  return faces;
}

void link_neighbours(std::vector<Face>& faces) {
  struct Edge {
    std::pair<Vertex, Vertex> ends;
    std::uint32_t face, slot;
  };
  std::vector<Edge> edges;
  edges.reserve(3 * faces.size());
  for (std::uint32_t f = 0; f < faces.size(); ++f) {
    const auto [a, b, c] = faces[f].vertices;
    edges.insert(edges.end(), {{{a, b}, f, 0}, {{b, c}, f, 1}, {{a, c}, f, 2}});
  }
  std::ranges::sort(edges, {}, &Edge::ends);

  for (auto first = edges.begin(), last = first; first != edges.end(); first = last) {
    last = std::find_if(first, edges.end(), [&](const Edge& edge) { return edge.ends != first->ends; });
    if (last - first == 2) {
      // Faces agree when they run along their edge in opposite directions. Only slot 2 runs from high to low.
      const Edge &a = first[0], &b = first[1];
      const int relative_side = (a.slot == 2) != (b.slot == 2) ? 1 : -1;
      faces[a.face].links[a.slot] = {b.face, relative_side};
      faces[b.face].links[b.slot] = {a.face, relative_side};
    } else if (last - first > 2) {
      for (const Edge& edge : std::span(first, last)) faces[edge.face].at_junction = true;
    }
  }
}

Patch grow_patch(std::vector<Face>& faces, std::uint32_t seed) {
  Patch patch;
  patch.faces = {seed};
  faces[seed].side = 1;
  for (std::size_t next = 0; next < patch.faces.size(); ++next) {
    const Face& face = faces[patch.faces[next]];
    for (const auto [neighbour, relative_side] : face.links) {
      if (relative_side == 0) {
        patch.closed = false;
      } else if (faces[neighbour].side == 0) {
        faces[neighbour].side = relative_side * face.side;
        patch.faces.push_back(neighbour);
      }
    }
  }
  return patch;
}

// The patch takes the side that most of its area has in the file.
void measure_and_orient(Patch& patch, const std::vector<Face>& faces, bool mesh_is_two_sided) {
  const Point centre = (start_corner + start_side / 2) * Point{1, 1, 1};
  double agreement = 0;
  bool is_two_sided = true, at_junction = false;
  for (const std::uint32_t f : patch.faces) {
    const Face& face = faces[f];
    const auto [a, b, c] = face.triangle(face.side);
    const Point normal = cross(b - a, c - a);
    for (const Point& corner : {a, b, c}) patch.bounds.add(corner);
    patch.volume += dot(a - centre, normal) / 6;
    agreement += float(face.side * face.given) * length(normal);
    is_two_sided &= face.given == 0;
    at_junction |= face.at_junction;
  }
  patch.side = (is_two_sided ? patch.volume : agreement) < 0 ? -1 : 1;
  // Two parts that touch each bring a copy of the wall between them, which is no part of their union's surface.
  if (is_two_sided && at_junction && !mesh_is_two_sided) patch.side = 0;
}

// A shell that faces the other way than the largest patch is either a cavity or a part that is inside out.
void turn_inverted_parts(std::vector<Patch>& patches) {
  const auto largest =
      std::ranges::max_element(patches, {}, [](const Patch& p) { return std::abs(p.side * p.volume); });
  if (largest == patches.end()) return;
  const double outwards = largest->side * largest->volume;
  const auto faces_inwards = [&](const Patch& p) { return p.closed && p.side * p.volume * outwards < 0; };

  Bounds solid;
  for (const Patch& patch : patches) {
    if (faces_inwards(patch)) continue;
    solid.add(patch.bounds.low);
    solid.add(patch.bounds.high);
  }
  for (Patch& patch : patches)
    if (faces_inwards(patch) && !(solid.contains(patch.bounds.low) && solid.contains(patch.bounds.high)))
      patch.side = -patch.side;
}

}  // namespace

Mesh repair(const Mesh& mesh) {
  std::vector<Face> faces = distinct_faces(mesh);
  link_neighbours(faces);

  const bool is_two_sided = std::ranges::all_of(faces, [](const Face& face) { return face.given == 0; });
  std::vector<Patch> patches;
  for (std::uint32_t f = 0; f < faces.size(); ++f)
    if (faces[f].side == 0) measure_and_orient(patches.emplace_back(grow_patch(faces, f)), faces, is_two_sided);
  turn_inverted_parts(patches);

  Mesh repaired;
  repaired.triangles.reserve(faces.size());
  for (const Patch& patch : patches)
    if (patch.side != 0)
      for (const std::uint32_t f : patch.faces)
        repaired.triangles.push_back(faces[f].triangle(patch.side * faces[f].side));
  return repaired;
}

}  // namespace mpm3d

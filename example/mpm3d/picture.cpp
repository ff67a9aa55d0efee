#include "picture.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "canvas.hpp"
#include "lighting.hpp"

namespace mpm3d {
namespace {

Point unit(const Point& a) { return (1 / length(a)) * a; }
Point mix(const Point& a, const Point& b, float t) { return a + t * (b - a); }
struct Camera {
  Point eye{2.7f, 1.6f, -0.75f};
  Point forward = unit(Point{0.5f, 0.39f, 0.47f} - eye);
  Point right = unit(cross(forward, {0, 1, 0}));
  Point down = cross(forward, right);
  float focal = 1310;  // in pixels

  // Column, row and depth.
  Point project(const Point& p) const {
    const float depth = dot(p - eye, forward);
    return {width / 2.f + focal * dot(p - eye, right) / depth, height / 2.f + focal * dot(p - eye, down) / depth,
            depth};
  }

  Point ray(float x, float y) const {
    return forward + (x - width / 2.f) / focal * right + (y - height / 2.f) / focal * down;
  }
};

Colour speed_colour(float speed, const Look& look) {
  const auto& ramp = look.ramp;
  const float along = 4 * saturate(speed / 3.6f);
  const std::size_t stop = std::min(static_cast<std::size_t>(along), ramp.size() - 2);
  return mix(ramp[stop], ramp[stop + 1], along - float(stop));
}

// A particle is lit as a piece of the body's surface; spray, which has no surface, faces the sun.
Colour shade_particle(const Point& p, float speed, const Look& look, const Lighting& lighting, const Camera& camera) {
  const Point to_sun = unit(Lighting::towards_sun), to_eye = unit(camera.eye - p);
  const Point normal = unit(lighting.outwards(p) + 0.1f * to_sun);
  const float sun = lighting.sun(p + 0.025f * normal + 0.03f * to_sun);
  const float sky = lighting.sky(p + 0.04f * normal);
  const float diffuse = 0.6f * sun * saturate(0.15f + dot(normal, to_sun)) + sky * (0.45f + 0.1f * normal[1]);
  const float highlight = 0.4f * sun * std::pow(saturate(dot(normal, unit(to_sun + to_eye))), 60.f);
  const float rim = 0.15f * sky * std::pow(1 - saturate(dot(normal, to_eye)), 4.f);
  return diffuse * speed_colour(speed, look) + look.gloss * (highlight + rim) * Colour{0.8f, 0.95f, 1};
}

// The ground, with the tank's floor as a lighter square of tiles.
Colour shade_ground(const Point& ray, float wall, const Lighting& lighting, const Camera& camera) {
  const Point p = camera.eye + (wall - camera.eye[1]) / ray[1] * ray;
  const float x = p[0] - 0.5f, z = p[2] - 0.5f, half_side = 0.5f - wall;
  const Colour ground = mix({0.004f, 0.007f, 0.016f}, {0.13f, 0.16f, 0.22f}, 1 / (1 + 1.2f * (x * x + z * z)));
  Colour colour = ground;
  if (std::max(std::abs(x), std::abs(z)) < half_side) {
    const auto joint = [&](float offset) {
      const float tiles = 4 * std::abs(offset) / half_side;
      return saturate(1 - 40 * std::abs(tiles - std::rint(tiles)));
    };
    colour = mix({0.62f, 0.58f, 0.52f}, ground, 0.35f * std::max(joint(x), joint(z)));
  }
  const float sun = lighting.sun(p), sky = lighting.sky(p);
  return (0.5f * sky + 0.5f * sun) *
         Colour{colour[0] * (0.88f + 0.12f * sun), colour[1] * (0.94f + 0.06f * sun), colour[2]};
}

struct Sphere {
  Point centre;  // column, row and depth
  float radius;  // in pixels
  std::uint32_t particle;
};
constexpr std::uint32_t no_particle = ~0u;

Sphere project_sphere(const Point& p, float radius, std::uint32_t particle, const Camera& camera) {
  const Point centre = camera.project(p);
  return {centre, std::max(0.6f, camera.focal * radius / centre[2]), particle};
}

// The tank's edges are rows of beads. Those at the top corner nearest to the camera would hide the liquid.
void add_tank(std::vector<Sphere>& spheres, float wall, const Camera& camera) {
  constexpr int beads = 1500;
  const float a = wall, b = 1 - wall;
  for (int bead = 0; bead <= beads; ++bead) {
    const float t = a + (b - a) * float(bead) / beads;
    for (const Point& p :
         {Point{t, a, a}, {t, a, b}, {a, a, t}, {b, a, t}, {a, t, b}, {a, t, a}, {b, t, b}, {t, b, b}, {a, b, t}})
      spheres.push_back(project_sphere(p, 0.0016f, no_particle, camera));
  }
}

// A counting sort into slices of depth, each far thinner than a sphere. The unit cube lies between depths 1.8 and 3.8.
std::vector<Sphere> near_to_far(const std::vector<Sphere>& spheres) {
  constexpr std::size_t slices = 4096;
  const auto slice = [](const Sphere& s) {
    return static_cast<std::size_t>((slices - 1) * saturate((s.centre[2] - 1.8f) / 2));
  };
  std::vector<std::size_t> start(slices + 1);
  for (const Sphere& sphere : spheres) ++start[slice(sphere) + 1];
  std::partial_sum(start.begin(), start.end(), start.begin());
  std::vector<Sphere> sorted(spheres.size());
  for (const Sphere& sphere : spheres) sorted[start[slice(sphere)]++] = sphere;
  return sorted;
}

void write_png(const std::filesystem::path& file, const std::vector<std::uint8_t>& rgb) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = height;
  image.format = PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;
  if (!png_image_write_to_file(&image, file.string().c_str(), 0, rgb.data(), 0, nullptr))
    throw std::runtime_error("cannot write picture '" + file.string() + "': " + image.message);
}

}  // namespace

Look look_of(std::string_view material) {
  if (material == "snow")
    return {{{{0.8f, 0.87f, 0.95f}, {0.84f, 0.9f, 0.96f}, {0.88f, 0.92f, 0.96f}, {0.92f, 0.94f, 0.96f}, {1, 1, 1}}},
            0.1f};
  if (material == "jelly")
    return {
        {{{0.6f, 0.02f, 0.06f}, {0.72f, 0.06f, 0.05f}, {0.82f, 0.2f, 0.04f}, {0.9f, 0.45f, 0.08f}, {0.9f, 0.8f, 0.4f}}},
        1};
  return {
      {{{0.01f, 0.16f, 0.62f}, {0.01f, 0.27f, 0.72f}, {0.02f, 0.46f, 0.78f}, {0.2f, 0.7f, 0.8f}, {0.8f, 0.9f, 0.9f}}},
      1};
}

void write_picture(const std::filesystem::path& png, std::span<const Point> positions, std::span<const float> speeds,
                   int grid, const Look& look) {
  if (positions.size() != speeds.size())
    throw std::runtime_error("cannot draw " + std::to_string(positions.size()) + " positions with " +
                             std::to_string(speeds.size()) + " speeds");
  if (grid <= 6)
    throw std::runtime_error("cannot draw grid " + std::to_string(grid) + ": it has no room between its walls");

  const Camera camera;
  const float wall = 3 / float(grid);
  const float spacing = start_side * std::cbrt(4.f) / float(grid);
  const Lighting lighting(positions, spacing * spacing * spacing);

  std::vector<Sphere> spheres;
  add_tank(spheres, wall, camera);
  spheres.reserve(spheres.size() + positions.size());
  const Bounds unit_cube{{0, 0, 0}, {1, 1, 1}};
  for (std::uint32_t i = 0; i < positions.size(); ++i)
    if (unit_cube.contains(positions[i])) spheres.push_back(project_sphere(positions[i], 0.62f * spacing, i, camera));

  Canvas canvas;
  for (const Sphere& sphere : near_to_far(spheres)) {
    canvas.paint_sphere(sphere.centre[0], sphere.centre[1], sphere.radius, [&, i = sphere.particle] {
      return i == no_particle ? Colour{0.3f, 0.35f, 0.43f}
                              : shade_particle(positions[i], speeds[i], look, lighting, camera);
    });
  }
  canvas.paint_background([&](float x, float y) { return shade_ground(camera.ray(x, y), wall, lighting, camera); });
  write_png(png, canvas.bytes());
}

}  // namespace mpm3d

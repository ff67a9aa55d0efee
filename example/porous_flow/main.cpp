// The permeability of a bed of spheres, and a picture of the flow through it. Usage: porous_flow [PICTURE.png]
#include "bed.hpp"

#include <png.h>

#include <algorithm>
#include <cstdio>
#include <vector>

namespace sp = sporos;

// A slice along the flow, with the solid in grey and the speed from blue to yellow.
static bool draw(const sp::SparseView<double, porous::Grid>& speed, const char* path) {
  const auto u = sp::create_mirror_view_and_copy(speed);
  const auto grid = u.grid();
  const auto near = grid.accessor();
  const double fastest = sp::max_value(u) / 2;
  const int n = grid.domain().hi[0], zoom = 6;
  std::vector<sp::Vec<std::uint8_t, 3>> pixels;
  for (int pixel = 0; pixel < n * zoom * n * zoom; ++pixel) {
    const auto at = sp::Vec<double, 3>{pixel % (n * zoom), pixel / (n * zoom), 0} / zoom;
    const double t = std::sqrt(std::clamp(sp::sample_linear(near, u, at) / fastest, 0.0, 1.0));
    const bool is_fluid = grid.is_active(sp::floor_coord(at + sp::Vec<double, 3>::all(0.5)));
    pixels.push_back(
        (is_fluid ? sp::Vec<double, 3>{20 + 235 * t * t, 40 + 190 * t, 120 - 70 * t * t} : sp::Vec<double, 3>::all(200))
            .as<std::uint8_t>());
  }
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = image.height = static_cast<unsigned>(n * zoom);
  image.format = PNG_FORMAT_RGB;
  if (png_image_write_to_file(&image, path, 0, pixels.data(), 0, nullptr) != 0) return true;
  std::fprintf(stderr, "porous_flow: cannot write '%s': %s\n", path, image.message);
  return false;
}

int main(int argc, char** argv) try {
  const int n = 96;
  const porous::Flow<double> flow{porous::random_bed(n, 10, 0.35), 1e-6};
  const double permeability = porous::permeability(flow);
  std::printf("porosity %.3f, permeability %.4f cells^2\n", static_cast<double>(flow.grid.active_count()) / (n * n * n),
              permeability);
  return draw(porous::speed(flow), argc > 1 ? argv[1] : "porous_flow.png") ? 0 : 1;
} catch (const sp::Error& error) {
  std::fprintf(stderr, "porous_flow: %s\n", error.what());
  return 1;
}

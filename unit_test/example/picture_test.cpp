#include "picture.hpp"

#include <gtest/gtest.h>
#include <png.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include "scratch_folder.hpp"
#include "seeding.hpp"

namespace mpm3d {
namespace {

using Pixels = std::vector<std::array<std::uint8_t, 3>>;

bool is_blue(const Pixels::value_type& pixel) { return pixel[2] > pixel[0] + 90; }

double mean_row_of_blue(const Pixels& pixels) {
  std::size_t sum = 0;
  for (std::size_t i = 0; i < pixels.size(); ++i) sum += is_blue(pixels[i]) ? i / 960 : 0;
  return double(sum) / double(std::ranges::count_if(pixels, is_blue));
}

class Picture : public ScratchFolder {
 protected:
  Pixels draw(const std::vector<Point>& positions, float speed) const {
    const std::filesystem::path file = folder / "picture.png";
    write_picture(file, positions, std::vector<float>(positions.size(), speed), 32);
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    EXPECT_TRUE(png_image_begin_read_from_file(&image, file.string().c_str()));
    EXPECT_EQ(image.width, 960u);
    EXPECT_EQ(image.height, 720u);
    image.format = PNG_FORMAT_RGB;
    Pixels pixels(image.width * image.height);
    EXPECT_TRUE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr));
    return pixels;
  }
};

TEST_F(Picture, ShowsTheLiquidAndItsShadow) {
  const Pixels empty = draw({}, 0), full = draw(seed_cube(32), 0);
  EXPECT_EQ(std::ranges::count_if(empty, is_blue), 0);
  EXPECT_GT(std::ranges::count_if(full, is_blue), 30'000);
  int shadowed = 0;
  for (std::size_t i = 0; i < full.size(); ++i) shadowed += !is_blue(full[i]) && full[i][1] < empty[i][1] - 15;
  EXPECT_GT(shadowed, 5'000);
}

TEST_F(Picture, ColourFollowsSpeed) {
  EXPECT_LT(10 * std::ranges::count_if(draw(seed_cube(32), 3), is_blue),
            std::ranges::count_if(draw(seed_cube(32), 0), is_blue));
}

TEST_F(Picture, UpIsY) {
  EXPECT_LT(mean_row_of_blue(draw({{0.5f, 0.8f, 0.5f}}, 0)) + 200, mean_row_of_blue(draw({{0.5f, 0.2f, 0.5f}}, 0)));
}

TEST_F(Picture, LeavesOutStrayParticles) {
  EXPECT_TRUE(draw({{NAN, 0.5f, 0.5f}, {0.5f, INFINITY, 0.5f}, {-1e30f, 0.5f, 0.5f}}, 0) == draw({}, 0));
  EXPECT_TRUE(draw({{0.5f, 0.5f, 0.5f}}, NAN) == draw({{0.5f, 0.5f, 0.5f}}, 0));
}

TEST_F(Picture, ErrorsNameTheCause) {
  expect_one_line_error([&] { write_picture(folder / "missing" / "a.png", {}, {}, 32); }, {"a.png", "No such file"});
  expect_one_line_error([&] { write_picture(folder / "a.png", seed_cube(8), {}, 8); }, {"128 positions", "0 speeds"});
}

}  // namespace
}  // namespace mpm3d

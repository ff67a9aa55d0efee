#include "mesh.hpp"

#include <assimp/MemoryIOWrapper.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <assimp/Importer.hpp>

#include <algorithm>
#include <fstream>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace mpm3d {
namespace {

std::string read_bytes(const std::filesystem::path& file) {
  std::error_code error;
  const auto size = std::filesystem::file_size(file, error);
  if (error) throw std::runtime_error(error.message());
  if (size == 0) throw std::runtime_error("the file is empty");
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    throw std::runtime_error("the file cannot be read");
  return bytes;
}

// Assimp 5.2 skips an OBJ line that starts with a byte order mark or a blank, which shifts every later vertex index.
void trim_line_starts(std::string& bytes) {
  const bool is_binary = bytes.find('\0') != std::string::npos;
  if (is_binary) return;
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  std::size_t kept = 0;
  for (const char c : bytes)
    if ((c != ' ' && c != '\t') || (kept > 0 && bytes[kept - 1] != '\n')) bytes[kept++] = c;
  bytes.resize(kept);
}

// Assimp 5.2 hangs on a PLY header that is cut short, and accepts a PLY or ASCII STL body that is.
void guard_against_truncation(std::string& bytes) {
  const auto has = [&](std::string_view word) { return bytes.find(word) != std::string::npos; };
  if (bytes.starts_with("ply")) {
    if (!has("end_header")) throw std::runtime_error("the file is cut short: it has no 'end_header'");
    // Ends the last line, which Assimp would drop, and gives a reader that runs past it a face that fails validation.
    bytes += "\n3 999999999 999999999 999999999\n";
  } else if (has("outer loop") && !has("endsolid")) {
    throw std::runtime_error("the file is cut short: it has no 'endsolid'");
  }
}

std::span<aiMesh*> import_parts(Assimp::Importer& importer, const std::filesystem::path& file) {
  std::string bytes = read_bytes(file);
  trim_line_starts(bytes);
  guard_against_truncation(bytes);
  const std::string extension = file.extension().string();
  const aiScene* scene = importer.ReadFileFromMemory(bytes.data(), bytes.size(),
                                                     aiProcess_ValidateDataStructure | aiProcess_PreTransformVertices,
                                                     extension.empty() ? "" : extension.c_str() + 1);
  if (scene) return {scene->mMeshes, scene->mNumMeshes};

  std::string cause = importer.GetErrorString();
  if (const auto at = cause.find(AI_MEMORYIO_MAGIC_FILENAME); at != std::string::npos)
    cause.replace(at, AI_MEMORYIO_MAGIC_FILENAME_LENGTH, file.stem().string());
  throw std::runtime_error("not a complete OBJ, PLY or STL mesh (" + cause + ")");
}

Point corner(const aiMesh& part, const aiFace& face, unsigned index) {
  const aiVector3D& vertex = part.mVertices[face.mIndices[index]];
  return {vertex.x, vertex.y, vertex.z};
}

Bounds polygon_bounds(std::span<aiMesh*> parts) {
  Bounds box;
  for (const aiMesh* part : parts) {
    for (const aiFace& face : std::span(part->mFaces, part->mNumFaces)) {
      if (face.mNumIndices == 0) throw std::runtime_error("a face has no vertices; the file may be cut short");
      if (face.mNumIndices < 3) continue;
      for (unsigned index = 0; index < face.mNumIndices; ++index) {
        const Point p = corner(*part, face, index);
        if (!is_finite(p)) throw std::runtime_error("a vertex is not a finite number");
        box.add(p);
      }
    }
  }
  if (box.low[0] > box.high[0]) throw std::runtime_error("the file has no triangles");
  return box;
}

void move_to_start(std::span<aiMesh*> parts) {
  const Bounds box = polygon_bounds(parts);
  double longest = 0, farthest = 0;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const double low = box.low[axis], high = box.high[axis];
    longest = std::max(longest, high - low);
    farthest = std::max({farthest, -low, high});
  }
  if (farthest == 0) throw std::runtime_error("all vertices are at the origin");
  // Assimp rounds coordinates to float. Beyond this distance that moves a vertex by over 0.3 % of the mesh's size.
  if (farthest > 5e4 * longest)
    throw std::runtime_error("the mesh is too small for its distance from the origin; move it to the origin");

  for (aiMesh* part : parts)
    for (aiVector3D& vertex : std::span(part->mVertices, part->mNumVertices))
      for (unsigned axis = 0; axis < 3; ++axis)
        vertex[axis] = start_corner + start_side * static_cast<float>((double{vertex[axis]} - box.low[axis]) / longest);
}

Mesh triangulate(Assimp::Importer& importer) {
  const aiScene* scene = importer.ApplyPostProcessing(aiProcess_Triangulate);
  if (!scene) throw std::runtime_error(importer.GetErrorString());
  Mesh mesh;
  for (const aiMesh* part : std::span(scene->mMeshes, scene->mNumMeshes))
    for (const aiFace& face : std::span(part->mFaces, part->mNumFaces))
      if (face.mNumIndices == 3)
        mesh.triangles.push_back({corner(*part, face, 0), corner(*part, face, 1), corner(*part, face, 2)});
  return mesh;
}

}  // namespace

Mesh load_mesh(const std::filesystem::path& file) {
  try {
    Assimp::Importer importer;
    // Scaling comes first because triangulation overflows or underflows in extreme units.
    move_to_start(import_parts(importer, file));
    return triangulate(importer);
  } catch (const std::runtime_error& error) {
    // Assimp's messages may quote the file, line breaks included.
    std::string message = "cannot load mesh '" + file.string() + "': " + error.what();
    std::ranges::replace_if(message, [](unsigned char c) { return c < ' '; }, ' ');
    throw std::runtime_error(message);
  }
}

}  // namespace mpm3d

#include "messages.hpp"

#include <new>

namespace sporos::detail {
namespace {

std::string escaped(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    result +=
        byte >= ' ' && byte != 0x7f ? std::string{c} : std::string{'\\', 'x', digits[byte / 16], digits[byte % 16]};
  }
  return result;
}

std::string listing(const std::vector<VdbGridInfo>& grids) {
  std::string text = "; its grids are ";
  for (size_t n = 0; n < grids.size(); ++n) {
    const std::string cells = grids[n].active_count < 0 ? "" : ", " + std::to_string(grids[n].active_count) + " cells";
    text +=
        (n > 0 ? ", " : "") + std::to_string(n) + ": " + in_quotes(grids[n].name) + " (" + grids[n].type + cells + ")";
  }
  return text;
}

}  // namespace

std::string in_quotes(std::string_view text) { return std::string("'").append(escaped(text)).append("'"); }

std::string to_string(VdbType type) {
  constexpr const char* names[] = {"bool", "int32_t", "int64_t", "half", "float", "double"};
  const std::string scalar = names[static_cast<int>(type.scalar)];
  return type.components == 1 ? scalar : "Vec<" + scalar + ", 3>";
}

size_t choose(const std::vector<VdbGridInfo>& grids, const VdbChoice& choice) {
  if (grids.empty()) throw Error("it holds no grids");
  const auto* name = std::get_if<std::string>(&choice.key);
  const auto* index = std::get_if<int64_t>(&choice.key);
  std::vector<size_t> found;
  for (size_t n = 0; n < grids.size(); ++n) {
    if (name != nullptr ? grids[n].name == *name : index == nullptr || std::cmp_equal(*index, n)) found.push_back(n);
  }
  if (found.size() == 1) return found[0];

  const std::string count = found.empty() ? "no grid" : std::to_string(found.size()) + " grids";
  if (index != nullptr) throw Error("it has no grid " + std::to_string(*index) + listing(grids));
  if (name == nullptr) throw Error("it has " + count + ", so give a name or an index" + listing(grids));
  throw Error("it has " + count + " named " + in_quotes(*name) + (found.empty() ? "" : ", so give an index") +
              listing(grids));
}

void rethrow_about(const std::string& subject) {
  const auto message = [&](const char* cause) { return escaped(subject + ": " + cause); };
  try {
    throw;
  } catch (const DomainError& error) {
    throw DomainError(message(error.what()));
  } catch (const CapacityError& error) {
    throw CapacityError(message(error.what()));
  } catch (const std::bad_alloc&) {
    throw CapacityError(message("memory ran out"));
  } catch (const std::exception& error) {
    throw Error(message(error.what()));
  }
}

}  // namespace sporos::detail

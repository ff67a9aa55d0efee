// Keeping ghosts true. A ghost is readable only while its view has a loan, and the loan ends when any rank changes a
// value that it has lent. Kernels write through plain references, so changes are found by comparing the values with
// those that were sent.
#include "spread.hpp"

#include <algorithm>

namespace sporos::detail {
namespace {

// Views after the 63rd share a bit, so they go stale together.
uint64_t view_bit(size_t n) { return uint64_t{1} << std::min<size_t>(n, 63); }

}  // namespace

void SpreadField::publish(uint64_t summed) const {
  GhostAccess access{.summed = summed};
  for (const Loan& loan : loans) access.fresh |= loan.has_arrived ? loan.ghosts->bit : 0;
  copy_now(partition->local()->space(), this->access(), &access, sizeof(access));
}

void SpreadField::end_loans() {
  if (loans.empty()) return;
  loans.clear();
  publish();
}

void SpreadField::require_ghosts_unwritten() {
  if (loans.empty() || fetch(partition->local()->space(), &access()->may_be_written) == 0) return;
  const auto is_written = [](const Loan& loan) { return loan.has_arrived && loan.shipment->has_target_changed(); };
  if (std::ranges::none_of(loans, is_written)) return publish();
  end_loans();
  throw Error("view '" + values->label() + "' was written at a ghost, which is only a copy of another rank's cell. " +
              "Add to such cells in sum_ghosts, or write to them in parallel_activate");
}

void Spread::end_loans() {
  watched_.clear();
  for (SpreadField* field : fields) field->end_loans();
}

void Spread::watch(const SpreadField& field) {
  if (ranks_.size() > 1 && std::ranges::count(watched_, field.number) == 0) watched_.push_back(field.number);
}

void Spread::audit(std::string_view label) {
  ranks_.require_ready();
  if (failures_seen_ != ranks_.failures() && !watched_.empty()) end_loans();
  if (watched_.empty()) return;
  const auto field_at = [&](size_t n) {
    const auto found = std::ranges::find(fields, watched_[n], &SpreadField::number);
    return found == fields.end() ? nullptr : *found;
  };
  const auto is_true = [](const SpreadField* field) {
    return field != nullptr && !field->loans.empty() &&
           std::ranges::none_of(field->loans, [](const Loan& loan) { return loan.shipment->has_source_changed(); });
  };
  uint64_t stale = 0;
  for (const uint64_t views : ranks_.gather({label}, [&] {
         owned();
         uint64_t changed = 0;
         for (size_t n = 0; n < watched_.size(); ++n) changed |= is_true(field_at(n)) ? 0 : view_bit(n);
         return changed;
       })) {
    stale |= views;
  }
  for (size_t n = watched_.size(); n-- > 0;) {
    if ((stale & view_bit(n)) == 0) continue;
    if (SpreadField* field = field_at(n)) field->end_loans();
    watched_.erase(watched_.begin() + static_cast<ptrdiff_t>(n));
  }
}

void Spread::run_loop(std::string_view label, const Work& loop) {
  audit(label);
  try {
    loop();
  } catch (...) {
    end_loans();
    throw;
  }
  audit(label);
}

}  // namespace sporos::detail

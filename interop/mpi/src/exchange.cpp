// Values into ghosts, and sums out of them.
#include <sporos/core/detail/launch.hpp>

#include "spread.hpp"

#include <algorithm>

namespace sporos::detail {
namespace {

void require_not_being_summed(const SpreadField& field, std::string_view label) {
  if (!field.is_being_summed) return;
  throw_launch_error(label, "the ghosts of '" + field.values->label() + "' are in use by sum_ghosts");
}

}  // namespace

bool Reads::has(const SpreadField* field) const {
  return std::ranges::any_of(fields, [&](const auto& other) { return other.get() == field; });
}

void Reads::add(const Shared<SpreadField>& field, const Reach& shape) {
  if (!has(&storage_of(field))) fields.push_back(field);
  reach = reach | shape;
}

Exchange::Exchange(const Shared<Partition>& partition, std::string_view label, const Reads& reads)
    : partition_(partition), reads_(reads), ghosts_(Spread::of(partition).ghosts_for(label, reads.reach)) {
  Spread& spread = Spread::of(partition_);
  Step step = step_for(label, reads.reach);
  for (const auto& field : reads.fields) step = step.with(field->number);
  spread.ranks().together(step, [&] {
    spread.owned();
    auto& spare = spread.spare_shipments;
    for (const auto& field : reads.fields) {
      require_field_of(spread, *field.get(), label);
      require_not_being_summed(*field.get(), label);
      if (spare.empty()) spare.push_back(std::make_unique<Shipment>(spread.local()->space()));
      shipments_.push_back(std::move(spare.back()));
      spare.pop_back();
      shipments_.back()->pack(*field.get(), ghosts_->route.sent, ghosts_->route.received);
    }
  });
  for (const auto& shipment : shipments_) shipment->post(spread.ranks());
}

Exchange::~Exchange() {
  // All ranks have posted their side, so this ends.
  if (!has_ended_) partition_->ranks().wait();
  for (auto& shipment : shipments_) Spread::of(partition_).spare_shipments.push_back(std::move(shipment));
}

void Exchange::end() {
  Spread::of(partition_).require_current(ghosts_);
  if (has_ended_) return;
  for (const auto& field : reads_.fields) require_not_being_summed(*field.get(), "GhostExchange::end");
  partition_->ranks().wait();
  for (const auto& shipment : shipments_) shipment->overwrite();
  has_ended_ = true;
}

void Exchange::require_serves(std::string_view label, const Reads& reads) const {
  Spread::of(partition_).require_current(ghosts_);
  for (const auto& field : reads.fields) {
    require_not_being_summed(*field.get(), label);
    if (reads_.has(field.get()) && (reads_.reach | reads.reach) == reads_.reach) continue;
    throw_launch_error(label, "the exchange does not cover the stencil of '" + field->values->label() + "'");
  }
}

const Snapshot& Exchange::interior(std::string_view label, const Reads& reads) const {
  require_serves(label, reads);
  return ghosts_->interior.snapshot();
}

const Snapshot& Exchange::border(std::string_view label, const Reads& reads) const {
  require_serves(label, reads);
  if (!has_ended_) throw_launch_error(label, "the border needs its ghosts, so end the exchange first");
  return ghosts_->border.snapshot();
}

void Spread::sum_ghosts(SpreadField& field, const Reach& reach, const void* zero, AddValues add, const Work& work) {
  constexpr std::string_view label = "sum_ghosts";
  ranks_.require_ready();
  require_not_being_summed(field, label);
  const auto ghosts = ghosts_for(label, reach);
  const Step step = step_for(label, reach).with(field.number);
  Shipment shipment(local_->space());
  field.is_being_summed = true;
  try {
    ranks_.together(step, [&] {
      owned();
      set_cells(field, ghosts->route.received, zero);
      work();
      sporos::fence();
      require_current(ghosts);
      shipment.pack(field, ghosts->route.received, ghosts->route.sent);
    });
  } catch (...) {
    field.is_being_summed = false;
    throw;
  }
  field.is_being_summed = false;
  shipment.post(ranks_);
  ranks_.wait();
  ranks_.together(step, [&] { shipment.add(add); });
}

}  // namespace sporos::detail

// Values into ghosts, and sums out of them.
#include <sporos/core/dispatch/launch.hpp>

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

std::shared_ptr<Shipment> Spread::spare_shipment() {
  const auto spare = std::ranges::find(shipments_, 1, &std::shared_ptr<Shipment>::use_count);
  return spare != shipments_.end() ? *spare : shipments_.emplace_back(std::make_shared<Shipment>(local_->space()));
}

Exchange::Exchange(const Shared<Partition>& partition, std::string_view label, const Reads& reads, Term term)
    : partition_(partition), reads_(reads), ghosts_(Spread::of(partition).ghosts_for(label, reads.reach)) {
  Spread& spread = Spread::of(partition_);
  // This loan replaces those for its own shape. Any others must not outlive a change that they have missed.
  const auto is_replaced = [&](const Loan& loan) { return term == Term::until_changed && loan.ghosts == ghosts_; };
  const auto keeps_loans = [&](const auto& field) { return !std::ranges::all_of(field->loans, is_replaced); };
  if (term == Term::until_changed && std::ranges::any_of(reads.fields, keeps_loans)) spread.audit(label);

  Step step = step_for(label, reads.reach);
  for (const auto& field : reads.fields) step = step.with(field->number);
  spread.ranks().together(step, [&] {
    spread.owned();
    for (const auto& field : reads.fields) {
      require_field_of(spread, *field.get(), label);
      require_not_being_summed(*field.get(), label);
      if (std::erase_if(field->loans, is_replaced) > 0) field->publish();
      shipments_.push_back(spread.spare_shipment());
      shipments_.back()->pack(*field.get(), ghosts_->route.sent, ghosts_->route.received);
      field->loans.reserve(field->loans.size() + 1);
      if (term == Term::until_changed) spread.watch(*field.get());
    }
  });
  for (size_t n = 0; n < shipments_.size(); ++n) {
    shipments_[n]->post(spread.ranks());
    reads.fields[n]->loans.push_back({ghosts_, shipments_[n]});
  }
}

Exchange::~Exchange() {
  // All ranks have posted their side, so this ends.
  if (!has_ended_) partition_->ranks().wait();
}

void Exchange::end() {
  Spread::of(partition_).require_current(ghosts_);
  if (has_ended_) return;
  for (const auto& field : reads_.fields) require_not_being_summed(*field.get(), "GhostExchange::end");
  partition_->ranks().wait();
  for (size_t n = 0; n < shipments_.size(); ++n) {
    SpreadField& field = *reads_.fields[n].get();
    shipments_[n]->overwrite();
    const auto loan = std::ranges::find(field.loans, shipments_[n], &Loan::shipment);
    if (loan == field.loans.end()) {
      field.end_loans();  // The values went stale on their way, and may have overwritten newer ones.
    } else {
      loan->has_arrived = true;
      field.publish();
    }
  }
  has_ended_ = true;
}

void Exchange::end_loop() {
  partition_->owned();
  for (size_t n = 0; n < shipments_.size(); ++n) {
    std::erase_if(reads_.fields[n]->loans, [&](const Loan& loan) { return loan.shipment == shipments_[n]; });
    reads_.fields[n]->publish();
  }
}

bool Exchange::is_fresh(const Reads& reads) const {
  return std::ranges::all_of(
      reads.fields, [&](const auto& field) { return std::ranges::count(field->loans, ghosts_, &Loan::ghosts) > 0; });
}

void Exchange::require_serves(std::string_view label, const Reads& reads) const {
  Spread::of(partition_).require_current(ghosts_);
  for (const auto& field : reads.fields) {
    require_not_being_summed(*field.get(), label);
    if (reads_.has(field.get()) && (reads_.reach | reads.reach) == reads_.reach) continue;
    throw_launch_error(label, "the exchange does not cover the stencil of '" + field->values->label() + "'");
  }
}

const Snapshot& Exchange::interior(std::string_view label, const Reads& reads) {
  require_serves(label, reads);
  was_fresh_at_interior_ = is_fresh(reads);
  return ghosts_->interior.snapshot();
}

void Exchange::note_interior_ran(const Reads& reads) {
  if (was_fresh_at_interior_ && !is_fresh(reads)) interior_made_stale_ = true;
}

const Snapshot& Exchange::border(std::string_view label, const Reads& reads) {
  require_serves(label, reads);
  if (!has_ended_) throw_launch_error(label, "the border needs its ghosts, so end the exchange first");
  const bool is_excused = std::exchange(interior_made_stale_, false);
  if (!is_fresh(reads) && !is_excused && partition_->ranks().size() > 1) {
    throw_launch_error(label, "a stencil's view has changed since the exchange began, so its ghosts are stale");
  }
  return ghosts_->border.snapshot();
}

void Spread::swap_values(SpreadField& a, SpreadField& b) {
  constexpr std::string_view label = "swap_values";
  // The ranks agree first, so that all of them swap or none does.
  ranks_.together(Step{label}.with(a.number).with(b.number), [&] {
    owned();
    for (const SpreadField* field : {&a, &b}) require_not_being_summed(*field, label);
  });
  a.values->swap_values(*b.values);
  a.end_loans();
  b.end_loans();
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
      field.end_loans();
      field.publish(ghosts->bit);
      set_cells(field, ghosts->route.received, zero);
      work();
      sporos::fence();
      require_current(ghosts);
      shipment.pack(field, ghosts->route.received, ghosts->route.sent);
    });
  } catch (...) {
    field.is_being_summed = false;
    field.publish();
    throw;
  }
  field.is_being_summed = false;
  shipment.post(ranks_);
  ranks_.wait();
  ranks_.together(step, [&] {
    field.publish();
    shipment.add(add);
  });
}

}  // namespace sporos::detail

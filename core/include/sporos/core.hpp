// Spaces, dense views, policies and patterns.
#pragma once

#include <sporos/core/atomics.hpp>
#include <sporos/core/copy.hpp>
#include <sporos/core/error.hpp>
#include <sporos/core/md_range_policy.hpp>
#include <sporos/core/parallel.hpp>
#include <sporos/core/range_policy.hpp>
#include <sporos/core/reducers.hpp>
#include <sporos/core/spaces.hpp>
#include <sporos/core/subview.hpp>
#include <sporos/core/team_policy.hpp>
#include <sporos/core/team_ranges.hpp>
#include <sporos/core/tuner.hpp>
#include <sporos/core/vec.hpp>
#include <sporos/core/view.hpp>

// Spaces, dense views, policies and patterns.
#pragma once

#include <sporos/core/dispatch/md_range_policy.hpp>
#include <sporos/core/dispatch/parallel.hpp>
#include <sporos/core/dispatch/range_policy.hpp>
#include <sporos/core/dispatch/reducers.hpp>
#include <sporos/core/dispatch/spaces.hpp>
#include <sporos/core/dispatch/team_policy.hpp>
#include <sporos/core/dispatch/team_ranges.hpp>
#include <sporos/core/dispatch/tuner.hpp>
#include <sporos/core/error.hpp>
#include <sporos/core/math/decompositions.hpp>
#include <sporos/core/math/functions.hpp>
#include <sporos/core/memory/atomics.hpp>
#include <sporos/core/memory/copy.hpp>
#include <sporos/core/memory/subview.hpp>
#include <sporos/core/memory/view.hpp>

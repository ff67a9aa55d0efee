// All of Sporos.
#pragma once

#include <sporos/algorithms.hpp>
#include <sporos/containers.hpp>
#include <sporos/core.hpp>

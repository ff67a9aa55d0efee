// Volumes in .vdb files. This includes none of OpenVDB's headers; <sporos/openvdb/grids.hpp> does.
#pragma once

#include <sporos/openvdb/read.hpp>
#include <sporos/openvdb/sampler.hpp>
#include <sporos/openvdb/write.hpp>

// What the page on OpenVDB leaves to the reader. It is never linked.
#pragma once

#include <sporos/openvdb.hpp>

#include "given.hpp"

extern const int n;
extern const sp::View<bool*> is_inside;
extern const sp::View<sp::Vec<double, 3>*> position;
extern const sp::VdbVolume<float, Grid> smoke;
extern const Field pressure, phi;

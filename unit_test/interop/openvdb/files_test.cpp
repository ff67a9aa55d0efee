// Files, against OpenVDB itself. The cases share one source file because OpenVDB's headers are slow to compile.
#include "contents_cases.hpp"
#include "failure_cases.hpp"
#include "public_file_cases.hpp"
#include "round_trip_cases.hpp"

#pragma once

// Each file of `mirlab export` has this near its start. The next export may then replace it, and
// its C++ is known to mean the functions of CombineHelpers.h.
#define EXPORT_MARK "Written by mirlab export."

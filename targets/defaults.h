// What is used when the user names nothing. Any folder may include this.
#pragma once

#define DEFAULT_TRIPLE "aarch64"
#define BIG_ENDIAN_TRIPLE "aarch64_be" // its twin, for a counterexample that needs one
#define DEFAULT_PASS "aarch64-prelegalizer-combiner"

// `mirlab llc` stands in for an llc that was built for this machine.
#if defined(__aarch64__)
#define HOST_TRIPLE "aarch64-unknown-linux-gnu"
#else
#define HOST_TRIPLE "x86_64-pc-linux-gnu"
#endif

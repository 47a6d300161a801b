// The Makefile reads the version from here.
#pragma once

#define MIRLAB_VERSION "0.1.0"
#define MIRLAB_LLVM_VERSION "22.1"

// The names that LLVM's llc knows, in any version or kind of build. llc/llvm.names has one a line:
//
//   flag NAME VALUE          VALUE is boolean, optional, unsigned, integer, text or `choice A B`
//   pass NAME                for -run-pass; `new-pass` is for -passes alone
//   march NAME               for -march; `arch` is the first part of a triple
//   prefixes KIND A B        other names of that kind may start so
//   code-models TARGET A B   the values of -code-model that a back end takes
//   march-arch NAME ARCH     the first part of the triple for a -march, where they differ
//   back-end PREFIX NAME     lit's name for the back ends whose names start so
#pragma once

#include "base/suggest.h"

// `rest`, which may be NULL, gets what follows the name on its line.
bool llvm_name_find(const char *kind, Str name, Str *rest);
bool llvm_name_has_prefix(const char *kind, Str name);
void llvm_names_offer(const char *kind, Suggestion *suggestion);

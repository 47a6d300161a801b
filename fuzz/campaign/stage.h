// Finds where in llc's pipeline the pass under test stands, and so what it must be given.
#pragma once

#include "fuzz/campaign/feed.h"
#include "fuzz/campaign/subject.h"
#include "fuzz/generate/material.h"

// Sets the material's aim and the feed, and adds to the subject's command the flags that let it
// decline a function. `*test_flags` gets those that a finding needs too. Gives what is wrong, or
// "".
Str stage_find(Subject *subject, Material *material, Feed *feed, const char **test_flags,
               Arena *arena);

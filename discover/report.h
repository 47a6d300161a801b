// What was discovered: as a rule file, as a summary and as JSON.
#pragma once

#include "discover/discover.h"

#define DISCOVERED_START "# Found by mirlab discover"

void discovery_print_rules(const Discovery *discovery, Buf *out);
void discovery_summarize(const Discovery *discovery, Buf *out);
void discovery_to_json(const Discovery *discovery, Json *json);

// Traces as one self-contained page. The page itself is in explain/page/; this gives it its data.
#pragma once

#include "explain/trace.h"

// `faults` are the verifier's errors on the input.
void trace_to_json(Json *json, const Trace *trace, const Diags *faults);
// `json` is {"file", "pass", "functions"}, the last a list of traces.
void html_print_page(Buf *out, Str json);

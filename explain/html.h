// Traces as one self-contained page. The page itself is in explain/page/; this gives it its data.
#pragma once

#include "base/buf.h"

// `json` is what explain/trace_json.h writes.
void html_print_page(Buf *out, Str json);

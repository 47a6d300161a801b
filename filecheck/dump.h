// The annotated input that --dump-input prints.
#pragma once

#include "filecheck/session.h"

void dump_annotated_input(Session *session);
// The text of --dump-input=help.
void dump_explain(Printer *printer);

// The results of a validation, for people and for programs.
#pragma once

#include "base/status.h"
#include "validate/validation.h"

void validation_describe_cause(const Validation *validation, const Cause *cause, Buf *out);
// The failures that have no cause, the table and the last line. Verbosely, each step that was not
// decided too.
void validation_summarize(const Validation *validation, bool is_verbose, Buf *out);
void validation_to_json(const Validation *validation, Buf *out);
void validation_to_junit(const Validation *validation, Buf *out);
Status validation_status(const Validation *validation);

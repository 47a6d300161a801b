// libFuzzer target for the reader, with the verifier and the printer. The data is a .mir file; if
// its size is odd, it is read and printed as llc would.
#include "mirparse/printer.h"
#include "mirparse/reader.h"
#include "verifier/verifier.h"

#include <stdlib.h>

static bool verify_all(const Module *module, Diags *diags) {
  Arena scratch = {0};
  Buf report = {0};
  bool is_valid = true;
  vec_each (function, &module->functions) {
    is_valid &= verify_function(*function, &scratch, diags);
    verify_function_as_llvm(*function, &scratch, NULL, &report);
  }
  buf_free(&report);
  arena_free(&scratch);
  return is_valid;
}

// Whether the text is readable. If it is also valid, *triple is its target's.
static bool read_and_print(Str text, const ReadOptions *options, Buf *out, Buf *triple) {
  Source source;
  Module module = {0};
  Diags diags = {0};
  source_from_text(&source, "input.mir", text);
  bool is_read = mir_read(&module, &source, options, &diags) == STATUS_OK;
  if (!is_read && !diags.error_count)
    abort();
  if (is_read && verify_all(&module, &diags))
    buf_str(triple, module.triple);
  if (is_read)
    mir_print_module(out, &module,
                     &(PrintOptions){.style = options->as_llc ? PRINT_AS_LLC : PRINT_PLAIN});
  Buf messages = {0};
  diags_render(&diags, &messages);
  buf_free(&messages);
  diags_free(&diags);
  module_free(&module);
  source_free(&source);
  return is_read;
}

// What is printed of a valid file must be readable. Not so as llc prints it: that moves locations
// out of the IR, where nothing checks them.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  ReadOptions options = {.as_llc = size % 2, .call_site_info = true};
  Buf printed = {0}, triple = {0}, ignored = {0};
  read_and_print((Str){(const char *)data, size}, &options, &printed, &triple);
  options.triple = buf_view(&triple);
  if (triple.size && !options.as_llc &&
      !read_and_print(buf_view(&printed), &options, &ignored, &ignored))
    abort();
  buf_free(&printed);
  buf_free(&triple);
  buf_free(&ignored);
  return 0;
}

// libFuzzer target for the reader, with the verifier and the printer. The data is a .mir file; if
// its size is odd, it is read and printed as llc would.
#include "mirparse/printer.h"
#include "mirparse/reader.h"
#include "tests/support/print_module.h"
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

// Whether the text is readable. If it is also valid, *target gets its triple, processor and
// features, a line each, since those may have come from a RUN line, which is not printed.
static bool read_and_print(Str text, const ReadOptions *options, Buf *out, Buf *target) {
  Source source;
  Module module = {0};
  Diags diags = {0};
  source_from_text(&source, "input.mir", text);
  bool is_read = mir_read(&module, &source, options, &diags) == STATUS_OK;
  if (!is_read && !diags.error_count)
    abort();
  if (is_read && verify_all(&module, &diags))
    buf_format(target, "%.*s\n%.*s\n%.*s", STR_ARG(module.triple), STR_ARG(module.cpu),
               STR_ARG(module.features));
  if (is_read)
    print_module(out, &module,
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
  Buf printed = {0}, target = {0}, ignored = {0};
  read_and_print((Str){(const char *)data, size}, &options, &printed, &target);
  options.features = buf_view(&target);
  options.triple = str_cut(&options.features, '\n');
  options.cpu = str_cut(&options.features, '\n');
  if (target.size && !options.as_llc &&
      !read_and_print(buf_view(&printed), &options, &ignored, &ignored))
    abort();
  buf_free(&printed);
  buf_free(&target);
  buf_free(&ignored);
  return 0;
}

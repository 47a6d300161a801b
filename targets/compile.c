// compile TEXT BLOB: a step of the build, which turns a description into the form that is embedded.
#include "base/file.h"
#include "mir/target_blob.h"

int main(int argc, char **argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: %s TEXT BLOB\n", argv[0]);
    return 1;
  }
  Source source = {0};
  Diags diags = {0};
  Buf blob = {0};
  int error = source_load(&source, argv[1], stdin);
  if (error)
    diag_error(&diags, NOWHERE, "%s: %s", argv[1], source_error_text(error));
  else if (target_build(&source, NULL, &blob, &diags))
    error = file_replace(argv[2], buf_view(&blob));
  if (error && diags.error_count == 0)
    diag_error(&diags, NOWHERE, "%s: %s", argv[2], strerror(error));
  bool failed = diags.error_count != 0;
  diags_flush(&diags, stderr);
  buf_free(&blob);
  source_free(&source);
  return failed;
}

#include "explain/html.h"

#include "base/embedded.h"

extern const EmbeddedFile page_files[];

static Str page_file(Str name) {
  const EmbeddedFile *file = page_files;
  while (!str_is(name, file->name))
    file++;
  return str_between(file->start, file->end);
}

// The scripts are modules, and the page joins them into one, which needs no imports.
static void print_without_imports(Buf *out, Str text) {
  while (text.size) {
    Str line = str_cut(&text, '\n');
    if (!str_starts_with(line, "import "))
      buf_format(out, "%.*s\n", STR_ARG(line));
  }
}

// In page.html, a line `@NAME` stands for that file, or for the data.
void html_print_page(Buf *out, Str json) {
  for (Str rest = page_file(STR("page.html")); rest.size; buf_char(out, '\n')) {
    Str line = str_cut(&rest, '\n');
    if (!str_consume(&line, "@"))
      buf_str(out, line);
    else if (str_is(line, "data"))
      buf_str(out, json);
    else
      print_without_imports(out, page_file(line));
  }
}

#include "base/junit.h"

#include "base/json.h"

// XML has no way to write most control characters, or bytes that are not UTF-8.
static void write_xml_text(Str text, Buf *out) {
  while (text.size) {
    unsigned char first = (unsigned char)text.data[0];
    size_t size = utf8_character_size(text);
    bool forbidden = !size || (first < ' ' && !strchr("\t\n\r", first)) || !first ||
                     str_starts_with(text, "\xEF\xBF\xBE") || str_starts_with(text, "\xEF\xBF\xBF");
    if (forbidden)
      buf_text(out, "\xEF\xBF\xBD");
    else if (strchr("<>&\"", first))
      buf_format(out, "&#%u;", first);
    else
      buf_str(out, str_take(text, size));
    text = str_drop(text, MAX(size, 1));
  }
}

static void write_case(const JunitCase *test, Buf *out) {
  buf_text(out, "<testcase classname=\"");
  write_xml_text(test->group, out);
  buf_text(out, "\" name=\"");
  write_xml_text(test->name, out);
  buf_format(out, "\" time=\"%.6f\">", test->seconds);
  if (test->result != JUNIT_PASSED) {
    buf_format(out, "<%s message=\"", test->result == JUNIT_FAILED ? "failure" : "skipped");
    write_xml_text(test->message, out);
    buf_text(out, test->result == JUNIT_FAILED ? "\">" : "\"/>");
  }
  if (test->result == JUNIT_FAILED) {
    write_xml_text(test->detail, out);
    buf_text(out, "</failure>");
  }
  buf_text(out, "</testcase>\n");
}

void junit_write(const JunitCases *cases, Buf *out) {
  uint32_t counts[JUNIT_FAILED + 1] = {0};
  vec_each (test, cases)
    counts[test->result]++;
  buf_text(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
  buf_format(out, "<testsuite name=\"mirlab\" tests=\"%u\" failures=\"%u\" skipped=\"%u\">\n",
             cases->count, counts[JUNIT_FAILED], counts[JUNIT_SKIPPED]);
  vec_each (test, cases)
    write_case(test, out);
  buf_text(out, "</testsuite>\n</testsuites>\n");
}

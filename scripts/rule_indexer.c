// Run by the build: checks the built-in rules, and prints their index (language/rule_index.h) as C.
#include "combiner/pass.h"
#include "language/parser.h"
#include "language/rule_index.h"

#include <inttypes.h>

// It links with the library that it is about to complete.
const RuleIndexEntry built_in_rule_index[1];
const Opening built_in_openings[1];
const uint32_t built_in_definition_sizes[1];

static void print_opening(Buf *out, const Opening *opening) {
  buf_format(out, "{%u, %u, {%u, %u, %u}, {{", opening->opcode, opening->form,
             opening->place.offset, opening->place.present, opening->place.part);
  for (int i = 0; i < SIGNATURE_USES; i++)
    buf_format(out, "%" PRIu64 "U, ", opening->signatures.of_use[i]);
  buf_format(out, "}, %d}},\n", opening->signatures.either);
}

int main(void) {
  RuleSet set = {0};
  Diags diags = {0};
  Buf table = {0};
  bool is_valid = rules_read_built_in(&set, &diags);
  diags_flush(&diags, stderr);
  puts("#include \"language/rule_index.h\"\nconst RuleIndexEntry built_in_rule_index[] = {");
  uint32_t count = 0;
  for (uint32_t i = 0; is_valid && i < set.rules.count; i++) {
    Openings openings = rule_openings(&set.arena, set.rules.items[i]);
    printf("{%zu, %u, %u},\n", set.rules.items[i]->text.size, count, openings.count);
    count += openings.count;
    vec_each (opening, &openings)
      print_opening(&table, opening);
  }
  printf("};\nconst Opening built_in_openings[] = {\n%s};\n", buf_view(&table).data);
  puts("const uint32_t built_in_definition_sizes[] = {");
  vec_each (definition, &set.definitions)
    printf("%zu,\n", (*definition)->text.size);
  puts("};");
  buf_free(&table);
  rules_free(&set);
  return !is_valid || fflush(stdout);
}

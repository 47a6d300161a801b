#include "tablegen/export/combine_rule.h"

#include "tablegen/export/cpp_text.h"
#include "targets/defaults.h"

enum { MOST_VARIANTS = 1024, USUAL_PERMUTATIONS = 16, COLUMNS = 80 };

// Variants that differ only in the patterns that they match.
typedef struct Family {
  const Variant *first;
  Str code; // the block, or empty
  Str key;
  VEC(Texts) alternatives;
  bool has_orders; // the alternatives have their operands in different places
} Family;

typedef VEC(Family) Families;

typedef struct Writer {
  Arena *arena;
  Map *names;
  CombineRule *result;
  bool is_idiomatic;
  Buf out;
} Writer;

void write_comment(Buf *out, const char *prefix, Str text) {
  while (text.size) {
    Str line = str_trim(str_cut(&text, '\n'));
    if (str_consume(&line, "#") || str_consume(&line, ";"))
      str_consume(&line, " ");
    buf_format(out, "%s%s", prefix, line.size ? " " : "");
    for (const char *at = line.data; at < str_end(line); at++)
      buf_char(out, (char)((unsigned char)*at < ' ' ? ' ' : *at));
    buf_char(out, '\n');
  }
}

// ---- Variants ----

static bool are_same(const Texts *a, const Texts *b) {
  return !vec_any(text, a, strcmp(*text, b->items[text - a->items]) != 0);
}

static void add_variant(Writer *writer, Families *families, Variant *variant) {
  Arena *arena = writer->arena;
  statements_simplify(&variant->code, arena);
  Buf code = {0};
  if (variant->code.count)
    statements_write(&code, &variant->code, 2, arena);
  Family own = {variant, .code = buf_finish(&code, arena)};
  Buf key = {0};
  buf_str(&key, own.code);
  vec_each (pattern, &variant->apply)
    buf_text(&key, *pattern);
  own.key = buf_finish(&key, arena);
  // A GICombinePatFrag cannot have a root with several results.
  Family *family = NULL;
  vec_each (other, families)
    if (str_equal(other->key, own.key))
      family = other;
  if (!family) {
    vec_push(arena, families, own);
    family = &vec_last(families);
  }
  if (!vec_any(other, &family->alternatives, are_same(other, &variant->match)))
    vec_push(arena, &family->alternatives, variant->match);
  family->has_orders |= variant->exchanged != family->first->exchanged;
}

// In the order in which mirlab tries them, so the root's changes last.
static uint32_t exchanged_lines(const Form *form, uint32_t order) {
  uint32_t lines = 0;
  for (uint32_t i = 0; i < form->lines.count; i++) {
    lines |= (form->lines.items[i].either & order) << i;
    order >>= form->lines.items[i].either;
  }
  return lines;
}

static Families translate_form(Writer *writer, const Form *form, bool reads_rows) {
  Families families = {0};
  uint64_t orders = 1, expansions = form_expansion_count(form);
  vec_each (line, &form->lines)
    orders <<= line->either;
  Refusal *refusal = &writer->result->refusal;
  for (uint64_t i = 0; i < orders * expansions && !refusal->reason; i++) {
    Variant *variant = arena_new(writer->arena, Variant);
    *variant = (Variant){writer->arena, .exchanged = exchanged_lines(form, i % orders),
                         .reads_rows = reads_rows, .is_idiomatic = writer->is_idiomatic};
    if (!pattern_init(&variant->pattern, form, i / orders, target_find(STR(DEFAULT_TRIPLE))))
      continue;
    translate_match(variant);
    if (!variant->refusal.reason)
      translate_arms(variant);
    if (orders * expansions > MOST_VARIANTS)
      variant_refuse(variant, form_root(form)->text,
                     "its 'for' and 'either' lines make more than %d patterns", MOST_VARIANTS);
    *refusal = variant->refusal;
    if (!refusal->reason && !variant->never_applies)
      add_variant(writer, &families, variant);
  }
  return families;
}

// Rows whose C++ differs only in an opcode or predicate that was matched can share it.
static Families fewest_families(Writer *writer, const Form *form) {
  Families apart = translate_form(writer, form, false);
  if (apart.count < 2 || !vec_any(family, &apart, !family->first->apply.count))
    return apart;
  Refusal before = writer->result->refusal;
  Families shared = translate_form(writer, form, true);
  bool is_better = !writer->result->refusal.reason && shared.count < apart.count;
  writer->result->refusal = before;
  return is_better ? shared : apart;
}

// ---- Records ----

// Every name has a suffix, since LLVM's own records and TableGen's keywords have none like it.
static const char *new_name(Writer *writer, const char *stem, const char *suffix) {
  Str name = str_format(writer->arena, "%s%s", stem, suffix);
  for (unsigned number = 2; map_slot(writer->arena, writer->names, name)->number++; number++)
    name = str_format(writer->arena, "%s_%u%s", stem, number, suffix);
  return name.data;
}

static void write_list(Buf *out, const Texts *items, uint32_t indent) {
  vec_each (item, items) {
    if (item != items->items) {
      buf_text(out, ",\n");
      buf_repeat(out, ' ', indent);
    }
    buf_text(out, *item);
  }
}

static bool is_needed(Writer *writer, const Family *family, const char *name) {
  const char *plain = str_format(writer->arena, "$%s", name).data;
  for (const char *at = family->key.data; (at = strstr(at, plain)); at++)
    if (!char_is_word(at[strlen(plain)]))
      return true;
  return strstr(family->key.data, str_format(writer->arena, "${%s}", name).data);
}

static const char *needed_names(Writer *writer, const Family *family, const Texts *names,
                                const char *root) {
  const char *text = "";
  vec_each (name, names)
    if (*name != root && is_needed(writer, family, *name))
      text = str_format(writer->arena, "%s, $%s", text, *name).data;
  return text;
}

// Gives the pattern that uses the fragment.
static const char *write_fragment(Writer *writer, const Family *family, const char *stem,
                                  const char *root) {
  Buf *out = &writer->out;
  const char *name = new_name(writer, stem, "_patterns");
  const char *defs = needed_names(writer, family, &family->first->defs, root);
  const char *inputs = needed_names(writer, family, &family->first->inputs, root);
  buf_format(out, "def %s : GICombinePatFrag<\n", name);
  cpp_write_wrapped(out, 2,
                    str_format(writer->arena, "(outs root:$%s%s), (ins%s),", root, defs,
                               inputs + (*inputs == ','))
                        .data);
  buf_text(out, "  [");
  vec_each (alternative, &family->alternatives) {
    buf_text(out, alternative == family->alternatives.items ? "(pattern " : ",\n   (pattern ");
    size_t length = strlen("   (pattern )");
    vec_each (pattern, alternative)
      length += strlen(*pattern) + strlen(", ");
    if (length > COLUMNS)
      write_list(out, alternative, strlen("   (pattern "));
    else
      vec_each (pattern, alternative)
        buf_format(out, "%s%s", pattern == alternative->items ? "" : ", ", *pattern);
    buf_char(out, ')');
  }
  buf_text(out, "]>;\n");
  return str_format(writer->arena, "(%s $%s%s%s)", name, root, defs, inputs).data;
}

// Each on a line, the first after `opening`. It leaves out the last newline.
static void write_patterns(Writer *writer, const Family *family, const Texts *patterns,
                           const char *closing) {
  const char *opening = family->first->apply.count ? "(match " : "(combine ";
  vec_each (pattern, patterns) {
    bool is_first = pattern == patterns->items, is_last = pattern == &vec_last(patterns);
    cpp_write_wrapped(&writer->out, 2 + (is_first ? 0 : strlen(opening)),
                      str_format(writer->arena, "%s%s%s%s", is_first ? opening : "", *pattern,
                                 is_last && str_contains(family->code, ROOT) ? ":$root" : "",
                                 is_last ? closing : ",")
                          .data);
  }
  writer->out.size--;
}

static void write_apply(Writer *writer, const Family *family) {
  if (family->first->apply.count) {
    buf_text(&writer->out, ",\n  (apply ");
    write_list(&writer->out, &family->first->apply, strlen("  (apply "));
    buf_char(&writer->out, ')');
  }
  buf_text(&writer->out, ">;\n");
}

static const char *new_record(Writer *writer, const char *stem) {
  vec_push(writer->arena, &writer->result->records, new_name(writer, stem, "_rule"));
  return vec_last(&writer->result->records);
}

// TableGen tests a predicate that two rules share before it has found their other instructions. So
// such a predicate must differ from all others, if only in a comment.
static bool needs_own_predicate(const Family *family) {
  return family->code.size && family->first->apply.count && family->first->match.count > 1;
}

// TableGen binds the operands in C++ as the first alternative of a fragment has them.
static bool suits_fragment(const Family *family) {
  return form_root(family->first->pattern.form)->def_count == 1 && !needs_own_predicate(family) &&
         !(family->code.size && family->has_orders);
}

static void write_class(Writer *writer, const Family *family, const char *stem, const char *root) {
  const char *name = new_name(writer, stem, "_class");
  buf_format(&writer->out, "class %s<dag patterns> : GICombineRule<\n  (defs root:$%s),\n  ", name,
             root);
  if (family->code.size)
    buf_format(&writer->out, "!con(patterns, (%s [{\n%s%s))",
               family->first->apply.count ? "match" : "combine", family->code.data,
               needs_own_predicate(family) ? " # \"// \" # NAME" : "");
  else
    buf_text(&writer->out, "patterns");
  write_apply(writer, family);
  for (uint32_t i = 0; i < family->alternatives.count; i++) {
    buf_format(&writer->out, "def %s : %s<\n",
               new_record(writer, str_format(writer->arena, "%s_%u", stem, i + 1).data), name);
    write_patterns(writer, family, &family->alternatives.items[i], ")>;");
    buf_char(&writer->out, '\n');
  }
}

static void write_family(Writer *writer, const Family *family, const char *stem) {
  Buf *out = &writer->out;
  const Variant *variant = family->first;
  const char *root =
      variant->values[form_root(variant->pattern.form)->operands.items->value].operand;
  Texts match = variant->match;
  if (family->alternatives.count > 1 && !suits_fragment(family))
    return write_class(writer, family, stem, root);
  if (family->alternatives.count > 1) {
    match = (Texts){0};
    vec_push(writer->arena, &match, write_fragment(writer, family, stem, root));
  }
  if (family->alternatives.count > USUAL_PERMUTATIONS)
    buf_format(out, "let MaxPermutations = %u in\n", family->alternatives.count);
  const char *name = new_record(writer, stem);
  buf_format(out, "def %s : GICombineRule<\n  (defs root:$%s),\n", name, root);
  write_patterns(writer, family, &match, family->code.size ? ", [{" : ")");
  if (needs_own_predicate(family))
    buf_format(out, "\n    // %s", name);
  if (family->code.size)
    buf_format(out, "\n%s)", family->code.data);
  write_apply(writer, family);
}

CombineRule combine_rule_of(const Rule *rule, bool is_idiomatic, Map *names, Arena *arena) {
  CombineRule result = {.rule = rule};
  Writer writer = {arena, names, &result, is_idiomatic, {0}};
  Families families = {0};
  if (rule->native)
    result.refusal = (Refusal){rule->name, "it is written in C"};
  for (uint32_t i = 0; i < rule->forms.count && !result.refusal.reason; i++) {
    Families more = fewest_families(&writer, rule->forms.items[i]);
    vec_append(arena, &families, &more);
  }
  if (!families.count && !result.refusal.reason)
    result.refusal = (Refusal){rule->text, "it can never apply"};
  if (result.refusal.reason)
    return result;
  char *stem = (char *)str_copy(arena, rule->name).data;
  for (char *dot = stem; (dot = strchr(dot, '.'));)
    *dot = '_';
  result.stem = new_name(&writer, stem, "");
  write_comment(&writer.out, "//", comment_above(rule->source, rule->text.data));
  vec_each (family, &families)
    write_family(&writer, family,
                 families.count == 1 ? result.stem
                                     : str_format(arena, "%s_%u", result.stem,
                                                  (unsigned)(family - families.items) + 1)
                                           .data);
  result.name = result.records.items[0];
  result.has_apply_pattern = vec_any(family, &families, family->first->apply.count);
  if (result.records.count > 1) {
    result.name = new_name(&writer, result.stem, "_rules");
    buf_format(&writer.out, "def %s : GICombineGroup<[\n  ", result.name);
    write_list(&writer.out, &result.records, 2);
    buf_text(&writer.out, "]>;\n");
  }
  result.text = buf_finish(&writer.out, arena);
  return result;
}

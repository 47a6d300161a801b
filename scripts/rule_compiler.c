// Run by the build: parses and compiles the built-in rules, and prints the result as constant C
// data, `compiled_rules`, so that loading them takes no time. Members are printed by position, so
// the C compiler warns when one is added to language/syntax.h but not here.
#include "base/embedded.h"
#include "combiner/native.h"
#include "combiner/pass.h"
#include "language/builtin.h"
#include "language/parser.h"
#include "mir/target_blob.h"

#include <ctype.h>
#include <inttypes.h>

extern const EmbeddedFile built_in_rules[];
extern const Native built_in_natives[];

typedef struct Printer {
  Arena arena;
  Map exprs;      // from each that has been printed to its name
  uint32_t count; // of names
  Buf words, forms, rules;
  uint32_t word_count, form_count;
} Printer;

// Each of these gives an initializer, after printing the definitions that it refers to.
#define TEXT(...) str_format(&p->arena, __VA_ARGS__).data
typedef const char *Initializer(Printer *p, const void *item);

static const char *of_items(Printer *p, const char *type, const char *items, size_t size,
                            uint32_t count, Initializer *of_item) {
  if (!count)
    return "{0}";
  Buf list = {0};
  for (uint32_t i = 0; i < count; i++)
    buf_format(&list, "%s,", of_item(p, items + i * size));
  printf("static %s const v%u[] = {%s};\n", type, ++p->count, buf_view(&list).data);
  buf_free(&list);
  return TEXT("{(void *)v%u, %u, 0}", p->count, count);
}
#define OF_VEC(type, vec, of_item)                                                                 \
  of_items(p, #type, (const char *)(vec).items, sizeof(type), (vec).count, of_item)

// Counts from 1, as the names of embedded files do; 0 if the text is in none.
static size_t file_holding(const char *text) {
  for (const EmbeddedFile *file = built_in_rules; file->name; file++)
    if ((uintptr_t)text >= (uintptr_t)file->start && (uintptr_t)text <= (uintptr_t)file->end)
      return (size_t)(file - built_in_rules) + 1;
  return 0;
}

static const char *of_position(Printer *p, const char *text) {
  size_t file = file_holding(text);
  return TEXT("built_in_rules_%zu + %td", file, text - built_in_rules[file - 1].start);
}

static const char *of_str(Printer *p, Str text) {
  if (!text.data)
    return "{0}";
  return file_holding(text.data) ? TEXT("{%s, %zu}", of_position(p, text.data), text.size)
                                 : TEXT("{\"%.*s\", %zu}", STR_ARG(text), text.size);
}

static const char *of_str_at(Printer *p, const void *item) { return of_str(p, *(const Str *)item); }

static const char *of_source(Printer *p, const Source *source) {
  return TEXT("&sources[%zu]", file_holding(source->text.data) - 1);
}

static const char *of_target(Printer *p, const Target *target) {
  size_t index = 0;
  while (target && target_built_in(index) != target)
    index++;
  return target ? TEXT("(const Target *)(target_blobs_%zu + %u)", index + 1, target->offset) : "0";
}

static const char *builtin_in(Printer *p, const Builtin *builtin, const Builtin *table,
                              const char *name) {
  for (const Builtin *entry = table; entry && entry->usage; entry++)
    if (entry == builtin)
      return TEXT("&%s[%td]", name, entry - table);
  return NULL;
}

static const char *functions_name(Printer *p, const Target *target) {
  char *name = (char *)TEXT("%s_RULE_FUNCTIONS", target_name(target).data);
  for (char *letter = name; *letter; letter++)
    *letter = (char)toupper(*letter);
  return name;
}

static const char *of_builtin(Printer *p, const Builtin *builtin) {
  static const char *const FAMILIES[] = {"TYPE_BUILTINS", "CONSTANT_BUILTINS", "FACT_BUILTINS",
                                         "TARGET_BUILTINS"};
  const char *found = builtin == &SAME_REGISTER ? "&SAME_REGISTER" : NULL;
  for (size_t i = 0; !found && i < COUNT_OF(FAMILIES); i++)
    found = builtin_in(p, builtin, BUILTIN_FAMILIES[i], FAMILIES[i]);
  for (size_t i = 0; !found; i++)
    found = builtin_in(p, builtin, target_hooks(target_built_in(i))->rule_functions,
                       functions_name(p, target_built_in(i)));
  return found;
}

static const char *of_limb(Printer *p, const void *item) {
  return TEXT("%" PRIu64 "U", *(const uint64_t *)item);
}

static const char *of_literal(Printer *p, const Expr *expr) {
  switch (expr->kind) {
  case KIND_TYPE: return TEXT(".type.packed = %s", of_limb(p, &expr->type.packed));
  case KIND_OPCODE: return TEXT(".opcode = %u", expr->opcode);
  case KIND_PREDICATE: return TEXT(".predicate = %u", expr->predicate);
  default: break;
  }
  Int value = expr->integer;
  if (int_is_small(value))
    return TEXT(".integer = {%u, {%s}}", value.width, of_limb(p, &value.word));
  of_items(p, "uint64_t", (const char *)value.limbs, sizeof *value.limbs,
           int_limb_count(value.width), of_limb);
  return TEXT(".integer = {%u, {.limbs = v%u}}", value.width, p->count);
}

static const char *of_expr(Printer *p, const Expr *expr) {
  const MapValue *known = map_find_number(&p->exprs, (uintptr_t)expr);
  if (!expr || known)
    return expr ? known->constant : "0";
  const char *arguments = "";
  for (uint32_t i = 0; i < expr->argument_count; i++)
    arguments = TEXT("%s%s,", arguments, of_expr(p, expr->arguments[i]));
  const char *detail = expr->op == EXPR_LITERAL ? of_literal(p, expr)
                       : expr->op == EXPR_CALL ? TEXT(".builtin = %s", of_builtin(p, expr->builtin))
                                               : TEXT(".variable = %u", expr->variable); // or line
  printf("static const Expr v%u = {%u, %u, %u, %d, %d, %u, %u, %s, {%s}, {%s}};\n", ++p->count,
         expr->op, expr->kind, expr->argument_count, expr->is_abbreviated, expr->names_list,
         expr->method, expr->size, of_str(p, expr->text), detail, arguments);
  return map_slot_number(&p->arena, &p->exprs, (uintptr_t)expr)->constant = TEXT("&v%u", p->count);
}

static const char *of_expr_at(Printer *p, const void *item) {
  return of_expr(p, *(const Expr *const *)item);
}

static const char *of_variable(Printer *p, const void *item) {
  const Variable *v = item;
  return TEXT("{%s, %u, %d, %d, %u, %u, %u}", of_str(p, v->name), v->kind, v->is_list, v->is_new,
              v->loop, v->column, v->line);
}

static const char *of_loop(Printer *p, const void *item) {
  const Loop *loop = item;
  return TEXT("{%u, %u, %s}", loop->first_variable, loop->width,
              OF_VEC(const Expr *, loop->cells, of_expr_at));
}

static const char *of_pattern_operand(Printer *p, const void *item) {
  const PatternOperand *o = item;
  return TEXT("{%s, %u, %u, %d, %u, %s, %s}", of_str(p, o->text), o->slot, o->value, o->is_spread,
              o->search, of_expr(p, o->type), of_expr(p, o->content));
}

static const char *of_line(Printer *p, const void *item) {
  const PatternLine *l = item;
  return TEXT("{%s, %s, %s, %u, %u, %u, %u, %d, %d, %d, %d, %d, %d}", of_str(p, l->text),
              of_expr(p, l->opcode), OF_VEC(PatternOperand, l->operands, of_pattern_operand),
              l->def_count, l->anchor, l->memory, l->flags, l->one_use, l->either, l->via_copies,
              l->once, l->is_plain, l->each);
}

static const char *of_clause(Printer *p, const void *item) {
  const Clause *clause = item;
  return TEXT("{%u, %s}", clause->variable, of_expr(p, clause->expr));
}

static const char *of_result_operand(Printer *p, const void *item) {
  const ResultOperand *o = item;
  return TEXT("{%s, %s, %s, %s}", of_expr(p, o->expr), of_expr(p, o->type), of_expr(p, o->bank),
              of_expr(p, o->count));
}

static const char *of_action(Printer *p, const void *item) {
  const Action *a = item;
  return TEXT("{%s, %u, %s, %s, %u, %s, %s, %s, %d, %d, %d}", of_str(p, a->text), a->kind,
              of_expr(p, a->count), OF_VEC(ResultOperand, a->operands, of_result_operand),
              a->def_count, of_expr(p, a->opcode), of_expr(p, a->flags), of_expr(p, a->memory),
              a->is_private, a->is_on_demand, a->resize);
}

static const char *of_arm(Printer *p, const void *item) {
  const Arm *arm = item;
  return TEXT("{%s, %u, %s, %s}", of_str(p, arm->text), arm->style,
              OF_VEC(Clause, arm->condition, of_clause), OF_VEC(Action, arm->actions, of_action));
}

// A pass reads all the rules, forms, roots and trails of an opcode, and little else. So those are
// put in arrays, which keeps them on few pages.
static const char *of_words(Printer *p, const uint32_t *words, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    buf_format(&p->words, "%uU,", words[i]);
  return TEXT("{(void *)(words + %u), %u, 0}", (p->word_count += count) - count, count);
}

static void add_form(Printer *p, const Form *f) {
  buf_format(&p->forms,
             "{&rules[%u], {%u, %u, %u}, %u, %d, %u, %u, %s, %s, %s, %s, %s, %s, %s, NULL},\n",
             f->rule->number, f->place.offset, f->place.present, f->place.part, f->target_opcode,
             f->matches_target_opcode, f->access_line, f->one_use_lines,
             OF_VEC(Variable, f->variables, of_variable), OF_VEC(Loop, f->loops, of_loop),
             OF_VEC(PatternLine, f->lines, of_line), OF_VEC(Clause, f->clauses, of_clause),
             OF_VEC(Arm, f->arms, of_arm), of_words(p, f->roots.items, f->roots.count),
             of_words(p, f->trails.items, f->trails.count));
  p->form_count++;
}

static void add_rule(Printer *p, const Rule *r) {
  buf_format(&p->rules,
             "{%s, %s, %s, %s, %u, %u, %d, %d, %d, {(void *)(form_list + %u), %u, 0}, %s, %s},\n",
             of_str(p, r->name), of_str(p, r->text), of_source(p, r->source),
             of_target(p, r->target), r->number, r->parts, r->is_built_in, r->joins_every_pass,
             r->has_siblings, p->form_count, r->forms.count,
             r->native ? TEXT("&built_in_natives[%td]", r->native - built_in_natives) : "0",
             of_words(p, r->roots.items, r->roots.count));
  vec_each (form, &r->forms)
    add_form(p, *form);
}

static const char *of_rule_at(Printer *p, const void *item) {
  return TEXT("&rules[%u]", (*(const Rule *const *)item)->number);
}

static const char *of_group(Printer *p, const void *item) {
  const Group *group = *(const Group *const *)item;
  return TEXT("&(const Group){%s, %s, %s}", of_str(p, group->name), of_source(p, group->source),
              OF_VEC(Str, group->members, of_str_at));
}

static const char *of_definition(Printer *p, const void *item) {
  const Definition *d = *(const Definition *const *)item;
  return TEXT("&(const Definition){%u, %s, %s, %s, %s, %d, %s}", d->number, of_str(p, d->name),
              of_str(p, d->text), OF_VEC(Str, d->parameters, of_str_at), of_source(p, d->source),
              d->is_built_in, of_position(p, d->body));
}

static void print_declarations(Printer *p, const RuleSet *set) {
  puts("#include \"combiner/native.h\"\n#include \"language/builtin.h\"\n"
       "#include \"language/parser.h\"\nextern const Native built_in_natives[];");
  for (size_t i = 0; target_built_in(i); i++)
    printf("extern const char target_blobs_%zu[];\nextern const Builtin %s[];\n", i + 1,
           functions_name(p, target_built_in(i)));
  for (size_t i = 0; built_in_rules[i].name; i++)
    printf("extern const char built_in_rules_%zu[];\n", i + 1);
  printf("static const Rule rules[%u];\nstatic const Source sources[] = {\n", set->rules.count);
  for (const EmbeddedFile *file = built_in_rules; file->name; file++)
    printf("{\"%s\", %s, {0}},\n", file->name, of_str(p, str_between(file->start, file->end)));
  puts("};");
}

static void print_set(Printer *p, const RuleSet *set) {
  print_declarations(p, set);
  vec_each (rule, &set->rules)
    add_rule(p, *rule);
  printf("static const uint32_t words[] = {%s};\nstatic const Form forms[] = {\n%s};\n"
         "static const Form *const form_list[] = {",
         buf_finish(&p->words, &p->arena).data, buf_finish(&p->forms, &p->arena).data);
  for (uint32_t i = 0; i < p->form_count; i++)
    printf("&forms[%u],", i);
  printf("};\nstatic const Rule rules[] = {\n%s};\n", buf_finish(&p->rules, &p->arena).data);
  printf("const RuleSet compiled_rules = {.rules = %s, .groups = %s, .definitions = %s, "
         ".last_root = %u};\n",
         OF_VEC(const Rule *, set->rules, of_rule_at), OF_VEC(const Group *, set->groups, of_group),
         OF_VEC(const Definition *, set->definitions, of_definition), set->last_root);
}

int main(void) {
  RuleSet set = {0};
  Diags diags = {0};
  Printer printer = {0};
  bool is_valid = rules_read_built_in(&set, &diags);
  diags_flush(&diags, stderr);
  if (is_valid)
    print_set(&printer, &set);
  arena_free(&printer.arena);
  rules_free(&set);
  return !is_valid || fflush(stdout);
}

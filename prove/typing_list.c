#include "prove/typing_list.h"

#include "language/builtin.h"

enum {
  MOST_USUAL = 2000,
  MOST_OTHERS = 12000,
  RANDOM_TYPINGS = 2000, // more, if there are too many to list
  TYPINGS_PER_PAIR = 6,
  PINNED_STEPS = 1000,
  EACH_WIDTH_UP_TO = 129,
  EACH_LANES_UP_TO = 33,
  LARGEST_SIZE = 4096,
  SHORT_POINTER_SPACE = 270,
};

typedef struct Shape {
  uint8_t lanes;
  uint16_t widths[9]; // ends with 0
} Shape;

static const Shape USUAL_SHAPES[] = {{1, {1, 8, 16, 32, 64, 128}},
                                     {2, {1, 32, 64}},
                                     {4, {1, 16, 32}},
                                     {8, {1, 8, 16}},
                                     {16, {1, 8}},
                                     {0}};
static const Shape ODD_SCALARS[] = {{1, {2, 3, 4, 5, 6, 12, 24}}, {0}};
static const Shape ODD_VECTORS[] = {{2, {2, 3, 4, 8, 16}},
                                    {3, {1, 2, 8, 32}},
                                    {4, {2, 4, 8, 64}},
                                    {5, {2}},
                                    {6, {2}},
                                    {7, {2}},
                                    {8, {2, 32, 64}},
                                    {16, {16, 32}},
                                    {0}};
// Otherwise only one pair of types would have a lane that starts past the first word.
static const Shape WIDE_BITCAST[] = {{1, {256}}, {2, {128}}, {0}};

static bool has_type(const Types *types, Type type) {
  return vec_any(other, types, type_identical(*other, type));
}

static void add_type(TypingList *list, Types *types, Type type) {
  if (!has_type(types, type))
    vec_push(&list->arena, types, type);
}

static void add_shapes(TypingList *list, Types *types, const Shape *shapes) {
  for (const Shape *shape = shapes; shape->lanes; shape++)
    for (const uint16_t *width = shape->widths; *width; width++)
      add_type(list, types, type_vector(shape->lanes, type_scalar(*width)));
}

bool type_is_usual(const TypingList *list, uint32_t class, Type type) {
  return type_is_valid(list->pattern->given[class]) ||
         ((class_is_truth(list, class) || !type_is_vector(type) || type.bits > 1) &&
          has_type(&list->usual, type));
}

static Type pointer_in(const TypingList *list, uint32_t space) {
  return type_pointer(space, target_pointer_bits(list->pattern->target, space));
}

// ---- What the rule mentions ----

static bool is_closed(const Expr *expr) {
  bool is_pure = expr->op == EXPR_CALL ? expr->builtin->contract == CONTRACT_PURE
                                       : expr->op == EXPR_LITERAL || expr->op >= EXPR_CHOICE;
  for (uint32_t i = 0; is_pure && i < expr->argument_count; i++)
    is_pure = is_closed(expr->arguments[i]);
  return is_pure;
}

typedef struct Mentions {
  TypingList *list;
  Types sizes;  // scalars as wide as the numbers
  Types equals; // those that a number may be meant to pick out
} Mentions;

// A width can reach a comparison in more ways than pattern_search sees through.
static void note_equality(Mentions *mentions, const Expr *number, const Expr *other) {
  TypingList *list = mentions->list;
  if (number->op != EXPR_LITERAL || number->kind != KIND_NUMBER || other->kind != KIND_NUMBER)
    return;
  uint32_t size = int_limited(number->integer, LARGEST_SIZE);
  if (other->op == EXPR_CALL && str_starts_with(str_from(other->builtin->usage), "address_space")) {
    add_type(list, &mentions->equals, pointer_in(list, size));
  } else if (size > 2 && size < LARGEST_SIZE / 2) {
    add_type(list, &mentions->equals, type_scalar(size));
    add_type(list, &mentions->equals, type_vector(2, type_scalar(size)));
  }
}

static void note_mention(void *context, const Expr *expr) {
  Mentions *mentions = context;
  TypingList *list = mentions->list;
  for (unsigned i = 0; expr->op == EXPR_EQUAL && i < 2; i++)
    note_equality(mentions, expr->arguments[i], expr->arguments[!i]);
  if ((expr->kind != KIND_TYPE && expr->kind != KIND_NUMBER) || !is_closed(expr))
    return;
  Evaluation evaluation = {.domain = &(Domain){.arena = &list->arena}};
  Datum datum = evaluate(&evaluation, expr);
  if (evaluation.failed)
    return;
  if (expr->kind == KIND_TYPE && !list->breadth.only.count)
    add_type(list, &list->usual, datum.type);
  uint32_t size = expr->kind == KIND_NUMBER ? int_limited(term_int(datum.term), LARGEST_SIZE) : 0;
  if (size > 1 && size < LARGEST_SIZE) {
    uint32_t near[] = {size, size + 1, MIN(2 * size, LARGEST_SIZE)};
    for (size_t i = 0; i < COUNT_OF(near); i++)
      add_type(list, &mentions->sizes, type_scalar(near[i]));
  }
}

// ---- Searches ----

typedef struct Lister {
  TypingList *list;
  Map seen, seen_answers;
  uint32_t room;          // the search ends after this many more
  bool wants_new_answers; // other typings are left out
} Lister;

static bool is_lane_index(const Pattern *pattern, uint32_t class) {
  for (uint32_t line = 0; line < pattern->form->lines.count; line++)
    if (pattern->line_classes[line][2] == class &&
        (pattern->opcodes[line] == G_EXTRACT_VECTOR_ELT ||
         pattern->opcodes[line] == G_INSERT_VECTOR_ELT))
      return true;
  return false;
}

// Besides the types that were asked for, a typing may have those that go with them.
static bool is_asked_for(const TypingList *list, const Type *types) {
  const Types *only = &list->breadth.only;
  bool has_one = false;
  for (uint32_t i = 0; i < list->pattern->class_count; i++) {
    bool is_element = vec_any(type, only, type_identical(type_element(*type), types[i]));
    has_one |= has_type(only, types[i]);
    if (!has_type(only, types[i]) && !is_element && !type_is_valid(list->pattern->given[i]) &&
        !(class_is_truth(list, i) && types[i].bits == 1) && !is_lane_index(list->pattern, i))
      return false;
  }
  return has_one;
}

static bool add_typing(void *context, const Type *types, uint64_t answers) {
  Lister *lister = context;
  TypingList *list = lister->list;
  Str key = {(const char *)types, list->pattern->class_count * sizeof(Type)};
  bool is_old_answer = map_slot_number(&list->arena, &lister->seen_answers, answers)->number++;
  if (map_find(&lister->seen, key) || (lister->wants_new_answers && is_old_answer) ||
      (list->breadth.only.count && !is_asked_for(list, types)))
    return --lister->room;
  Typing typing = {arena_copy(&list->arena, types, key.size), answers, .number = list->all.count};
  map_slot(&list->arena, &lister->seen, (Str){(const char *)typing.types, key.size});
  for (uint32_t i = 0; i < list->pattern->class_count; i++)
    typing.cost += type_lane_count(types[i]) * (types[i].bits + 2) + type_has_pointers(types[i]);
  vec_push(&list->arena, &list->all, typing);
  return --lister->room;
}

static bool search(Lister *lister, const Pattern *pattern, TypeSearch how, uint32_t room) {
  how.visit = add_typing;
  how.context = lister;
  lister->room = room;
  return pattern_search(pattern, &how);
}

// False if the rule spells another type for the class.
static bool pin(Pattern *pattern, uint32_t class, Type type) {
  bool is_free =
      !type_is_valid(pattern->given[class]) || type_identical(pattern->given[class], type);
  pattern->given[class] = type;
  return is_free;
}

static void add_each_pair(Lister *lister, TypeSearch how) {
  const TypingList *list = lister->list;
  uint32_t count = list->usual.count;
  for (uint32_t first = 0; first < list->pattern->class_count; first++)
    for (uint32_t second = 0; second < first; second++)
      for (uint32_t i = 0; i < count * count; i++) {
        Pattern pinned = *list->pattern;
        bool has_more = pin(&pinned, first, list->usual.items[i / count]) &&
                        pin(&pinned, second, list->usual.items[i % count]);
        for (uint32_t k = 0; has_more && k < TYPINGS_PER_PAIR; k++)
          has_more = !search(lister, &pinned, how, 1) && !lister->room;
      }
}

static bool is_taken(const TypingList *list, uint32_t class, Type type) {
  return vec_any(typing, &list->all, type_identical(typing->types[class], type));
}

// Only something wider than any usual type can be truncated to s128, or split into vectors of it.
static void add_wider_partners(Lister *lister, TypeSearch how) {
  TypingList *list = lister->list;
  vec_each (type, &list->usual) {
    if (type_bits(*type) > LARGEST_SIZE / 2)
      continue;
    Types candidates = {0};
    vec_each (other, &list->usual)
      add_type(list, &candidates, *other);
    add_type(list, &candidates, type_with_bits(*type, 2 * type->bits));
    add_type(list, &candidates, type_vector(2 * type_lane_count(*type), type_element(*type)));
    how.candidates = candidates.items;
    how.candidate_count = candidates.count;
    for (uint32_t i = 0; i < list->pattern->class_count; i++) {
      Pattern pinned = *list->pattern;
      if (type_is_usual(list, i, *type) && !is_taken(list, i, *type) && pin(&pinned, i, *type))
        search(lister, &pinned, how, TYPINGS_PER_PAIR);
    }
  }
}

// `bits(T) == 48` and `lanes(T) mod 5 == 4` each need a type of their own.
static void add_new_answers(Lister *lister, TypeSearch how, Types sizes) {
  TypingList *list = lister->list;
  for (uint32_t size = 2; size <= EACH_WIDTH_UP_TO; size++)
    add_type(list, &sizes, type_scalar(size));
  lister->wants_new_answers = true;
  vec_each (size, &sizes) {
    Type types[] = {*size, type_vector(2, *size), type_vector(size->bits, type_scalar(BYTE_BITS)),
                    type_vector(size->bits, type_scalar(1)),
                    type_scalar(MIN(2 * size->bits, LARGEST_SIZE))};
    Type *candidates = arena_array(&list->arena, Type, COUNT_OF(types) + list->usual.count);
    memcpy(memcpy(candidates, types, sizeof types) + sizeof types, list->usual.items,
           list->usual.count * sizeof(Type));
    how.candidates = candidates;
    how.candidate_count = COUNT_OF(types) + list->usual.count;
    for (uint32_t i = 0; i < list->pattern->class_count; i++)
      for (size_t k = 0; k < (size->bits <= EACH_LANES_UP_TO ? 3 : 2); k++) {
        Pattern pinned = *list->pattern;
        if (pin(&pinned, i, types[k]))
          search(lister, &pinned, how, TYPINGS_PER_PAIR);
      }
  }
}

static int by_cost(const void *left, const void *right) {
  const Typing *a = left, *b = right;
  return a->cost != b->cost ? (a->cost < b->cost ? -1 : 1) : (int)a->number - (int)b->number;
}

static uint64_t truth_classes(const Pattern *pattern) {
  uint64_t classes = 0;
  for (uint32_t line = 0; line < pattern->form->lines.count; line++) {
    const OpcodeInfo *info = pattern_line_info(pattern, line);
    for (uint32_t i = 0; i < info->type_count; i++)
      if (info->types[i].relations & RELATION_BOOLEAN)
        classes |= UINT64_C(1) << pattern->line_classes[line][i];
  }
  return classes;
}

static void choose_usual(TypingList *list) {
  vec_each (type, &list->breadth.only) {
    Type companions[] = {*type, type_element(*type), type_with_bits(*type, 1), type_scalar(1),
                         type_scalar(list->pattern->lane_index_bits)};
    for (size_t i = 0; i < COUNT_OF(companions); i++)
      add_type(list, &list->usual, companions[i]);
  }
  if (list->breadth.only.count)
    return;
  add_shapes(list, &list->usual, USUAL_SHAPES);
  if (list->breadth.thorough)
    add_shapes(list, &list->usual, ODD_SCALARS);
  add_type(list, &list->usual, pointer_in(list, 0));
  add_type(list, &list->usual, type_vector(2, pointer_in(list, 0)));
}

static void add_odd_typings(Lister *lister, TypeSearch how, Types more) {
  TypingList *list = lister->list;
  Types all = {0};
  add_shapes(list, &all, ODD_SCALARS);
  vec_each (type, &list->usual)
    add_type(list, &all, *type);
  add_shapes(list, &all, ODD_VECTORS);
  for (uint32_t line = 0; line < list->pattern->form->lines.count; line++)
    if (list->pattern->opcodes[line] == G_BITCAST)
      add_shapes(list, &all, WIDE_BITCAST);
  vec_each (type, &more)
    add_type(list, &all, *type);
  add_type(list, &all, pointer_in(list, SHORT_POINTER_SPACE));
  add_type(list, &all, type_vector(2, pointer_in(list, SHORT_POINTER_SPACE)));
  if (search(lister, list->pattern, (TypeSearch){all.items, .candidate_count = all.count},
             MOST_OTHERS))
    return;
  how.candidates = all.items;
  how.candidate_count = all.count;
  for (uint32_t i = 0; i < RANDOM_TYPINGS; i++)
    search(lister, list->pattern, how, 1);
}

void typing_list_make(TypingList *list, const Pattern *pattern, Breadth breadth) {
  *list = (TypingList){.pattern = pattern, breadth, .truths = truth_classes(pattern)};
  choose_usual(list);
  Mentions mentions = {.list = list};
  pattern_visit_expressions(pattern, note_mention, &mentions);
  Lister lister = {.list = list};
  TypeSearch how = {list->usual.items, .candidate_count = list->usual.count};
  list->has_each_usual = search(&lister, pattern, how, MOST_USUAL);
  how.random = &(Random){0};
  how.most_steps = PINNED_STEPS;
  if (!list->has_each_usual)
    add_each_pair(&lister, how);
  if (!breadth.only.count) {
    add_odd_typings(&lister, how, mentions.equals);
    add_wider_partners(&lister, how);
    if (pattern_asks_about_sizes(pattern))
      add_new_answers(&lister, how, mentions.sizes);
  }
  vec_sort(&list->all, by_cost);
}

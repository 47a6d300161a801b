#include "combiner/prove/typings.h"

#include "combiner/language/builtin.h"

#include <limits.h>
#include <stdlib.h>

enum {
  THOROUGH_BITS = 64,
  QUICK_BITS = 8,
  PRODUCT_BITS = 4,
  LONG_GUARD = 250, // nodes
  LONG_GUARD_BITS = 3,
  SHUFFLE_LANES = 3,
  LARGEST_COMPARED = 4096,
  MAX_TYPINGS = 20000,
  RANDOM_TYPINGS = 4000, // more, if there are too many to list
  FULL_CREDIT = 128,
  COSTLY_MISS = 16,
  STAND_IN_BITS = 4,
  ROOMY_BITS = 4, // at fewer, many wrong rules happen to be right
  SHORT_POINTER_SPACE = 270,
  MAX_ORDERED_CLASSES = 3,
};

// ---- Breadth ----

static bool is_product(Opcode opcode) {
  static const Opcode products[] = {
      G_MUL,  G_UMULH,   G_SMULH,   G_UMULO,  G_SMULO,   G_UDIV,    G_SDIV,       G_UREM,
      G_SREM, G_UDIVREM, G_SDIVREM, G_VSCALE, G_SMULFIX, G_UMULFIX, G_SMULFIXSAT, G_UMULFIXSAT};
  for (size_t i = 0; i < COUNT_OF(products); i++)
    if (opcode == products[i])
      return true;
  return false;
}

static uint32_t guard_size(const Form *form) {
  uint32_t size = 0;
  vec_each (clause, &form->clauses)
    size += clause->expr->size;
  return size;
}

typedef void ExprVisitor(void *context, const Expr *expr);

static void visit_tree(const Expr *expr, ExprVisitor *visit, void *context) {
  if (!expr)
    return;
  visit(context, expr);
  for (uint32_t i = 0; i < expr->argument_count; i++)
    visit_tree(expr->arguments[i], visit, context);
}

static void visit_expressions(const Pattern *pattern, ExprVisitor *visit, void *context) {
  const Form *form = pattern->form;
  for (uint32_t i = 0; i < form->loops.count; i++)
    for (uint32_t column = 0; column < form->loops.items[i].width; column++)
      visit_tree(loop_cell(&form->loops.items[i], pattern->rows[i], column), visit, context);
  vec_each (line, &form->lines)
    vec_each (operand, &line->operands)
      visit_tree(operand->content, visit, context);
  vec_each (clause, &form->clauses)
    visit_tree(clause->expr, visit, context);
  vec_each (arm, &form->arms) {
    vec_each (clause, &arm->condition)
      visit_tree(clause->expr, visit, context);
    vec_each (action, &arm->actions)
      vec_each (operand, &action->operands)
        visit_tree(operand->expr, visit, context);
  }
}

static bool is_number(const Expr *expr) {
  return expr && expr->op == EXPR_LITERAL && expr->kind == KIND_NUMBER;
}

// `x & 0xffff` and `x >> 31` mean little at 8 bits. `amount & 31` is right up to 32 bits.
static void make_room_for_number(void *context, const Expr *expr) {
  uint32_t *widest = context;
  if (!is_number(expr))
    return;
  uint64_t amount = int_limited(expr->integer, THOROUGH_BITS);
  uint32_t needed = amount == THOROUGH_BITS ? int_signed_bits(expr->integer)
                                            : amount + 1 + (amount >= QUICK_BITS - 1);
  while (*widest < MIN(needed, THOROUGH_BITS))
    *widest = *widest < ROOMY_BITS ? ROOMY_BITS : 2 * *widest;
}

Breadth breadth_for(const Pattern *pattern, bool thorough) {
  Breadth breadth = {guard_size(pattern->form) > LONG_GUARD ? LONG_GUARD_BITS : QUICK_BITS,
                     .most_lanes = PATTERN_MAX_PARTS};
  bool selects = false;
  for (uint32_t line = 0; line < pattern->form->lines.count; line++) {
    Opcode opcode = pattern->opcodes[line];
    selects |= opcode == G_SELECT;
    if (is_product(opcode))
      breadth.widest = MIN(breadth.widest, PRODUCT_BITS);
    if (opcode == G_SHUFFLE_VECTOR)
      breadth.most_lanes = SHUFFLE_LANES + thorough;
    breadth.ignores_answers |= !thorough && opcode_computes_floats(opcode);
  }
  breadth.only_first = breadth.ignores_answers && selects;
  if (!breadth.ignores_answers)
    visit_expressions(pattern, make_room_for_number, &breadth.widest);
  if (thorough)
    breadth.widest = THOROUGH_BITS;
  breadth.every_class = breadth.many_types = thorough;
  return breadth;
}

// ---- Candidates ----

typedef struct Shape {
  uint8_t lanes;
  uint8_t widths[14]; // ends with 0
} Shape;

static const Shape FEW_SHAPES[] = {{1, {1, 2, 3, 4, 6, 8, 16, 32, 64}},
                                   {2, {1, 2, 4, 8, 16, 32}},
                                   {3, {1, 2}},
                                   {4, {1, 2, 4}},
                                   {0}};
static const Shape MANY_SHAPES[] = {{1, {1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 64, 128}},
                                    {2, {1, 2, 3, 4, 8, 16, 32, 64}},
                                    {3, {1, 2, 4, 8}},
                                    {4, {1, 2, 4, 8, 16, 32}},
                                    {5, {2}},
                                    {6, {2}},
                                    {7, {2}},
                                    {8, {1, 2, 8, 16}},
                                    {16, {1, 8}},
                                    {0}};

typedef VEC(Type) Types;

typedef struct Candidates {
  Arena *arena;
  Types *types;
} Candidates;

static void add_candidate(const Candidates *candidates, Type type) {
  vec_each (other, candidates->types)
    if (type_identical(*other, type))
      return;
  vec_push(candidates->arena, candidates->types, type);
}

static bool measures_type(const Expr *expr) {
  return expr->op == EXPR_CALL && expr->argument_count == 1 &&
         expr->arguments[0]->kind == KIND_TYPE;
}

// `bits(T) == 24` and `lanes(T) > 4` need types on both sides of the number.
static void add_compared_sizes(void *context, const Expr *expr) {
  for (uint32_t i = 0; i < 2 && (expr->op == EXPR_EQUAL || expr->op == EXPR_LESS); i++) {
    if (!is_number(expr->arguments[i]) || !measures_type(expr->arguments[!i]))
      continue;
    uint32_t size = int_limited(expr->arguments[i]->integer, LARGEST_COMPARED);
    uint32_t sizes[] = {size, expr->op == EXPR_LESS ? 2 * size : size};
    bool counts_lanes = str_starts_with(str_from(expr->arguments[!i]->builtin->usage), "lanes(");
    for (size_t k = 0; size && size < LARGEST_COMPARED && k < COUNT_OF(sizes); k++)
      add_candidate(context, counts_lanes ? type_vector(sizes[k], type_scalar(ROOMY_BITS))
                                          : type_scalar(sizes[k]));
  }
}

static Types list_candidates(Typings *typings) {
  Arena *arena = &typings->arena;
  const Target *target = typings->pattern->target;
  Types types = {0};
  for (const Shape *shape = typings->breadth.many_types ? MANY_SHAPES : FEW_SHAPES; shape->lanes;
       shape++)
    for (const uint8_t *width = shape->widths; *width; width++)
      vec_push(arena, &types, type_vector(shape->lanes, type_scalar(*width)));
  visit_expressions(typings->pattern, add_compared_sizes, &(Candidates){arena, &types});
  Type pointer = type_pointer(0, target_pointer_bits(target, 0));
  vec_push(arena, &types, pointer);
  if (typings->breadth.real_pointers)
    vec_push(arena, &types,
             type_pointer(SHORT_POINTER_SPACE, target_pointer_bits(target, SHORT_POINTER_SPACE)));
  else
    vec_push(arena, &types, pointer = type_pointer(1, STAND_IN_BITS));
  vec_push(arena, &types, type_vector(2, pointer));
  return types;
}

bool typing_is_imaginary(const Pattern *pattern, const Type *typing) {
  for (uint32_t i = 0; i < pattern->class_count; i++)
    if (type_has_pointers(typing[i]) &&
        typing[i].bits != target_pointer_bits(pattern->target, typing[i].address_space))
      return true;
  return false;
}

static uint8_t subject_class(const Pattern *pattern) {
  uint32_t root = pattern->form->lines.count - 1;
  bool gives_truth = opcode_info(pattern->opcodes[root])->types[0].relations & RELATION_BOOLEAN;
  return pattern->line_classes[root][gives_truth];
}

static uint64_t truth_classes(const Pattern *pattern) {
  uint64_t classes = 0;
  for (uint32_t line = 0; line < pattern->form->lines.count; line++) {
    const OpcodeInfo *info = opcode_info(pattern->opcodes[line]);
    for (uint32_t i = 0; i < info->type_count; i++)
      if (info->types[i].relations & RELATION_BOOLEAN)
        classes |= UINT64_C(1) << pattern->line_classes[line][i];
  }
  return classes;
}

// A root that computes on truth values is about what was compared.
static uint8_t choose_subject(const Pattern *pattern, uint64_t truths) {
  uint8_t subject = subject_class(pattern);
  for (uint8_t class = 0; truths >> subject & 1 && class < pattern->class_count; class ++)
    if (!(truths >> class & 1))
      subject = class;
  return subject;
}

static bool add_typing(void *context, const Type *types, uint64_t answers) {
  Typings *typings = context;
  uint32_t count = typings->pattern->class_count;
  Typing typing = {arena_copy(&typings->arena, types, count * sizeof(Type)), answers,
                   .number = typings->all.count};
  for (uint32_t i = 0; i < count; i++)
    typing.cost += type_lane_count(types[i]) * (types[i].bits + 2) + type_has_pointers(types[i]);
  vec_push(&typings->arena, &typings->all, typing);
  return typings->all.count < MAX_TYPINGS;
}

static int by_cost(const void *left, const void *right) {
  const Typing *a = left, *b = right;
  return a->cost != b->cost ? (a->cost < b->cost ? -1 : 1) : (int)a->number - (int)b->number;
}

static void note_later_lane(void *context, const Expr *expr) {
  *(bool *)context |= expr->op == EXPR_ELEMENT && is_number(expr->arguments[0]) &&
                      !int_is_zero(expr->arguments[0]->integer);
}

static bool moves_lanes(const Pattern *pattern) {
  for (uint32_t line = 0; line < pattern->form->lines.count; line++) {
    const OpcodeInfo *info = opcode_info(pattern->opcodes[line]);
    for (uint32_t i = 0; i < info->type_count; i++)
      if (info->variadic || !(info->types[i].shapes & SHAPE_SCALAR) ||
          info->types[i].relations &
              (RELATION_SAME_SIZE | RELATION_SMALLER | RELATION_LARGER | RELATION_USUALLY_ELEMENT))
        return true;
  }
  bool names_lane = false;
  visit_expressions(pattern, note_later_lane, &names_lane);
  return names_lane;
}

void typings_begin(Typings *typings, const Pattern *pattern, Breadth breadth) {
  *typings = (Typings){.pattern = pattern, .breadth = breadth, .moves_lanes = moves_lanes(pattern)};
  typings->truths = truth_classes(pattern);
  typings->subject = choose_subject(pattern, typings->truths);
  Types candidates = list_candidates(typings);
  TypeSearch search = {candidates.items, candidates.count, NULL, add_typing, typings};
  if (!pattern_search(pattern, &search) && typings->all.count >= MAX_TYPINGS) {
    search.random = &(Random){0};
    for (uint32_t i = 0; i < RANDOM_TYPINGS && typings->all.count == MAX_TYPINGS + i; i++)
      pattern_search(pattern, &search);
  }
  if (typings->all.count)
    qsort(typings->all.items, typings->all.count, sizeof(Typing), by_cost);
}

void typings_end(Typings *typings) { arena_free(&typings->arena); }

// ---- Features ----

typedef enum Aspect {
  ASPECT_ANSWERS,
  ASPECT_WIDTH,
  ASPECT_SHAPE,
  ASPECT_LANES,
  ASPECT_WIDTHS,
  ASPECT_ROOMY,
  ASPECT_ALL_ROOMY,
  ASPECT_WIDEST,
  ASPECT_SHAPES,
  ASPECT_ORDER,
} Aspect;

static uint64_t both(uint64_t a, uint64_t b) {
  return hash_combine(hash_combine(UINT64_MAX, a), b);
}

static void add_feature(Typings *typings, Aspect aspect, uint32_t where, uint64_t what) {
  vec_push(&typings->arena, &typings->features, both(both(aspect, where), what));
}

static uint64_t order_of(uint64_t a, uint64_t b) { return (a <= b) + (a < b); }

// A type is much narrower than another if it cannot count that one's bits.
static uint64_t width_relation(uint32_t a, uint32_t b) {
  uint32_t least = MIN(a, b), most = MAX(a, b);
  return both(order_of(a, b), least < INT_WORD_BITS && word_mask(least) < most - 1);
}

static uint64_t shape_of(Type type) { return type_is_vector(type) * 2U + type_has_pointers(type); }

static bool is_usual_width(uint32_t width) {
  return width <= STAND_IN_BITS || !(width & (width - 1));
}

static bool is_truth(const Typings *typings, uint32_t class) {
  return typings->truths >> class & 1;
}

static void add_class_features(Typings *typings, uint32_t class, Type type) {
  bool matters =
      class == typings->subject || (typings->breadth.every_class && !is_truth(typings, class));
  if (matters && type.bits <= typings->breadth.widest && is_usual_width(type.bits))
    add_feature(typings, ASPECT_WIDTH, class, type.bits);
  add_feature(typings, ASPECT_SHAPE, class, both(shape_of(type), type.bits >= 2));
  if (typings->moves_lanes && type.lanes <= typings->breadth.most_lanes)
    add_feature(typings, ASPECT_LANES, class, type.lanes);
}

static void add_pair_features(Typings *typings, const Type *types, uint32_t first,
                              uint32_t second) {
  Type a = types[first], b = types[second];
  uint32_t pair = first * RULE_MAX_VARIABLES + second;
  uint32_t least = MIN(a.bits, b.bits), most = MAX(a.bits, b.bits);
  if (is_truth(typings, first) || is_truth(typings, second)) {
    if (most <= typings->breadth.widest)
      add_feature(typings, ASPECT_WIDTHS, pair, order_of(a.bits, b.bits));
  } else {
    add_feature(typings, ASPECT_WIDTHS, pair, width_relation(a.bits, b.bits));
    // A width that is tried for a large number needs amounts that can be as large.
    if (most > QUICK_BITS && most == typings->breadth.widest &&
        most == types[typings->subject].bits && least >= QUICK_BITS)
      add_feature(typings, ASPECT_WIDEST, pair, 0);
    if (least >= ROOMY_BITS && most <= typings->breadth.widest && is_usual_width(most))
      add_feature(typings, ASPECT_ROOMY, pair,
                  both(order_of(a.bits, b.bits), typings->breadth.every_class ? most : 0));
  }
  uint64_t shapes = both(type_is_vector(a), type_is_vector(b));
  if (typings->moves_lanes)
    shapes = both(both(shapes, order_of(a.lanes, b.lanes)), order_of(a.bits, b.bits));
  add_feature(typings, ASPECT_SHAPES, pair, shapes);
}

static void list_features(Typings *typings, const Typing *typing) {
  uint32_t count = typings->pattern->class_count;
  uint64_t order = 0;
  bool all_roomy = true;
  typings->features.count = 0;
  add_feature(typings, ASPECT_ANSWERS, 0, typings->breadth.ignores_answers ? 0 : typing->answers);
  for (uint32_t i = 0; i < count; i++) {
    add_class_features(typings, i, typing->types[i]);
    all_roomy &= is_truth(typings, i) || typing->types[i].bits >= ROOMY_BITS;
    for (uint32_t k = 0; k < i; k++) {
      add_pair_features(typings, typing->types, i, k);
      order = both(order, order_of(typing->types[i].bits, typing->types[k].bits));
    }
  }
  uint32_t width = typing->types[typings->subject].bits;
  if (all_roomy && width <= typings->breadth.widest && is_usual_width(width))
    add_feature(typings, ASPECT_ALL_ROOMY, 0, width);
  if (count <= MAX_ORDERED_CLASSES && (!typings->truths || typings->breadth.every_class))
    add_feature(typings, ASPECT_ORDER, 0, order);
}

const Type *typings_next(Typings *typings) {
  while (typings->next < typings->all.count) {
    const Typing *typing = &typings->all.items[typings->next++];
    list_features(typings, typing);
    vec_each (feature, &typings->features) {
      const MapValue *spent = map_find_number(&typings->credit, *feature);
      if (!spent || spent->number < FULL_CREDIT)
        return typing->types;
    }
  }
  return NULL;
}

const Type *typings_next_familiar(const Typings *typings, uint32_t *position) {
  while (*position < typings->all.count) {
    const Type *types = typings->all.items[(*position)++].types;
    bool is_familiar = !typing_is_imaginary(typings->pattern, types);
    for (uint32_t i = 0; i < typings->pattern->class_count; i++)
      is_familiar &= is_truth(typings, i) ? types[i].bits == 1 : types[i].bits % CHAR_BIT == 0;
    if (is_familiar)
      return types;
  }
  return NULL;
}

static void spend(Typings *typings, uint32_t amount) {
  vec_each (feature, &typings->features)
    map_slot_number(&typings->arena, &typings->credit, *feature)->number += amount;
}

void typings_note_match(Typings *typings) {
  spend(typings, FULL_CREDIT);
  if (typings->breadth.only_first)
    typings->next = typings->all.count;
}

void typings_note_miss(Typings *typings, bool was_costly) {
  spend(typings, was_costly ? COSTLY_MISS : 1);
}

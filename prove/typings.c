#include "prove/typings.h"

enum {
  FULL_CREDIT = 128,
  COSTLY_MISS = 16,
  MAX_ORDERED_CLASSES = 3,
};

// A root that computes on truth values is about what was compared.
static uint8_t choose_subject(const TypingList *list) {
  const Pattern *pattern = list->pattern;
  uint32_t root = pattern->form->lines.count - 1;
  bool gives_truth = pattern_line_info(pattern, root)->types[0].relations & RELATION_BOOLEAN;
  uint8_t subject = pattern->line_classes[root][gives_truth];
  for (uint8_t i = 0; class_is_truth(list, subject) && i < pattern->class_count; i++)
    if (!class_is_truth(list, i))
      subject = i;
  return subject;
}

static void note_later_lane(void *context, const Expr *expr) {
  *(bool *)context |= expr->op == EXPR_ELEMENT && expr->arguments[0]->op == EXPR_LITERAL &&
                      !int_is_zero(expr->arguments[0]->integer);
}

static bool moves_lanes(const Pattern *pattern) {
  for (uint32_t line = 0; line < pattern->form->lines.count; line++) {
    const OpcodeInfo *info = pattern_line_info(pattern, line);
    if (opcode_is_own(pattern->opcodes[line]))
      return true;
    for (uint32_t i = 0; i < info->type_count; i++)
      if (info->variadic || !(info->types[i].shapes & SHAPE_SCALAR) ||
          info->types[i].relations &
              (RELATION_SAME_SIZE | RELATION_SMALLER | RELATION_LARGER | RELATION_USUALLY_ELEMENT))
        return true;
  }
  bool names_lane = false;
  pattern_visit_expressions(pattern, note_later_lane, &names_lane);
  return names_lane;
}

void typings_begin(Typings *typings, const Pattern *pattern, Breadth breadth) {
  *typings = (Typings){.moves_lanes = moves_lanes(pattern)};
  typing_list_make(&typings->list, pattern, breadth);
  typings->subject = choose_subject(&typings->list);
}

void typings_end(Typings *typings) { arena_free(&typings->list.arena); }

// ---- Features ----

typedef enum Aspect {
  ASPECT_ANSWERS,
  ASPECT_TYPE,
  ASPECT_USUAL,
  ASPECT_USUAL_PAIR,
  ASPECT_LANE_WIDTHS,
  ASPECT_WIDTHS,
  ASPECT_SHAPES,
  ASPECT_ORDER,
  ASPECT_COUNTED,
} Aspect;

static uint64_t both(uint64_t a, uint64_t b) {
  return hash_combine(hash_combine(UINT64_MAX, a), b);
}

static void add_feature(Typings *typings, Aspect aspect, uint32_t where, uint64_t what) {
  vec_push(&typings->list.arena, &typings->features, both(both(aspect, where), what));
}

static uint64_t order_of(uint64_t a, uint64_t b) { return (a <= b) + (a < b); }

// A type is much narrower than another if it cannot count that one's bits. And a remainder by a
// width needs the bits past a word, unless that width is a power of two.
static uint64_t width_relation(uint32_t a, uint32_t b) {
  uint32_t least = MIN(a, b), most = MAX(a, b);
  return both(both(order_of(a, b), least < INT_WORD_BITS && word_mask(least) < most - 1),
              most > INT_WORD_BITS && least & (least - 1));
}

static void add_pair_features(Typings *typings, const Type *types, uint32_t first,
                              uint32_t second) {
  const TypingList *list = &typings->list;
  Type a = types[first], b = types[second];
  uint32_t pair = first * RULE_MAX_VARIABLES + second;
  bool has_truth = class_is_truth(list, first) || class_is_truth(list, second);
  add_feature(typings, ASPECT_WIDTHS, pair,
              has_truth ? order_of(a.bits, b.bits) : width_relation(a.bits, b.bits));
  if (!list->has_each_usual && type_is_usual(list, first, a) && type_is_usual(list, second, b))
    add_feature(typings, ASPECT_USUAL_PAIR, pair, both(a.packed, b.packed));
  // Code extends a vector that fills a register to one that does not fit in any.
  if (!has_truth && type_is_vector(a) && type_is_vector(b) && !((a.bits | b.bits) % BYTE_BITS))
    add_feature(typings, ASPECT_LANE_WIDTHS, pair, both(a.bits, b.bits));
  uint64_t shapes = both(type_is_vector(a), type_is_vector(b));
  if (typings->moves_lanes)
    shapes = both(both(shapes, order_of(a.lanes, b.lanes)), order_of(a.bits, b.bits));
  add_feature(typings, ASPECT_SHAPES, pair, shapes);
}

static void list_features(Typings *typings, const Typing *typing) {
  const TypingList *list = &typings->list;
  uint32_t count = list->pattern->class_count;
  uint64_t order = 0;
  uint32_t narrowest = INT_WORD_BITS;
  for (uint32_t i = 0; i < count; i++)
    narrowest = class_is_truth(list, i) ? narrowest : MIN(narrowest, typing->types[i].bits);
  bool is_usual = list->has_each_usual;
  typings->features.count = 0;
  add_feature(typings, ASPECT_ANSWERS, 0, typing->answers);
  for (uint32_t i = 0; i < count; i++) {
    Type type = typing->types[i];
    is_usual &= type_is_usual(list, i, type);
    if (!class_is_truth(list, i) || type_is_usual(list, i, type))
      add_feature(typings, ASPECT_TYPE, i, type.packed);
    // The cheapest typing with this type may have an amount too narrow to reach most of its bits.
    if (!class_is_truth(list, i) && !type_is_vector(type) && word_mask(narrowest) >= type.bits - 1U)
      add_feature(typings, ASPECT_COUNTED, i, type.packed);
    for (uint32_t k = 0; k < i; k++) {
      add_pair_features(typings, typing->types, i, k);
      order = both(order, order_of(type.bits, typing->types[k].bits));
    }
  }
  if (is_usual || list->breadth.only.count)
    add_feature(typings, ASPECT_USUAL, 0, typing->number);
  if (count <= MAX_ORDERED_CLASSES)
    add_feature(typings, ASPECT_ORDER, 0, order);
}

const Typing *typings_next(Typings *typings) {
  while (typings->next < typings->list.all.count) {
    const Typing *typing = &typings->list.all.items[typings->next++];
    list_features(typings, typing);
    vec_each (feature, &typings->features) {
      const MapValue *spent = map_find_number(&typings->credit, *feature);
      if (!spent || spent->number < FULL_CREDIT)
        return typing;
    }
  }
  return NULL;
}

const Type *typings_next_familiar(const Typings *typings, uint32_t *position) {
  while (*position < typings->list.all.count) {
    const Type *types = typings->list.all.items[(*position)++].types;
    bool is_familiar = true;
    for (uint32_t i = 0; i < typings->list.pattern->class_count; i++)
      is_familiar &= class_is_truth(&typings->list, i)
                         ? types[i].bits == 1
                         : types[i].bits % BYTE_BITS == 0 && !types[i].address_space;
    if (is_familiar)
      return types;
  }
  return NULL;
}

static void spend(Typings *typings, uint32_t amount) {
  vec_each (feature, &typings->features)
    map_slot_number(&typings->list.arena, &typings->credit, *feature)->number += amount;
}

void typings_note_match(Typings *typings) { spend(typings, FULL_CREDIT); }

void typings_note_miss(Typings *typings, bool was_costly) {
  spend(typings, was_costly ? COSTLY_MISS : 1);
}

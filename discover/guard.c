#include "discover/guard.h"

#include "base/map.h"
#include "discover/vocabulary.h"

enum {
  MOST_CONDITIONS = 4,
  BEAM = 12,
  // A guard's worth is the share of the right examples that it admits, less a charge for its size.
  WHOLE = 1000,
  CHARGE_FOR_SIZE = 16,
};

// Conditions that must all hold, and the examples in which they do.
typedef struct Conjunction {
  uint32_t places[MOST_CONDITIONS], count;
  uint32_t size, right, wrong;
  double promise;
  ExampleSet admitted;
} Conjunction;

typedef struct Beam {
  Conjunction items[BEAM];
  uint32_t count;
} Beam;

Lesson lesson_new(Formulas *formulas) {
  Lesson lesson = {formulas, .conditions = vocabulary_conditions(formulas)};
  lesson.holds = arena_array(formulas->arena, ExampleSet, lesson.conditions.count);
  lesson.values = arena_array(formulas->arena, int64_t, formulas->list.count);
  lesson.formula_count = formulas->list.count;
  return lesson;
}

void lesson_add(Lesson *lesson, const Tree *example, bool is_right) {
  if (lesson->count == MOST_EXAMPLES)
    return;
  uint32_t word = lesson->count / 64, bit = lesson->count++ % 64;
  (is_right ? &lesson->right : &lesson->wrong)->words[word] |= UINT64_C(1) << bit;
  formulas_evaluate(lesson->formulas, lesson->formula_count, example, lesson->values);
  for (uint32_t i = 0; i < lesson->conditions.count; i++)
    lesson->holds[i].words[word] |= (uint64_t)lesson->values[lesson->conditions.items[i]] << bit;
}

static void count_admitted(const Lesson *lesson, Conjunction *conjunction) {
  conjunction->right = conjunction->wrong = 0;
  for (uint32_t i = 0; i < (lesson->count + 63) / 64; i++) {
    conjunction->right +=
        __builtin_popcountll(conjunction->admitted.words[i] & lesson->right.words[i]);
    conjunction->wrong +=
        __builtin_popcountll(conjunction->admitted.words[i] & lesson->wrong.words[i]);
  }
}

static Conjunction with_condition(const Lesson *lesson, const Conjunction *shorter,
                                  uint32_t place) {
  Conjunction longer = *shorter;
  longer.places[longer.count++] = place;
  longer.size += formula_at(lesson->formulas, lesson->conditions.items[place])->size;
  for (uint32_t i = 0; i < EXAMPLE_WORDS; i++)
    longer.admitted.words[i] &= lesson->holds[place].words[i];
  count_admitted(lesson, &longer);
  return longer;
}

// Whether it fixes a constant, and yet has another condition on it.
static bool is_roundabout(const Lesson *lesson, const Conjunction *conjunction) {
  NodeSet fixed = 0, read = 0;
  for (uint32_t i = 0; i < conjunction->count; i++) {
    FormulaId condition = lesson->conditions.items[conjunction->places[i]];
    *(formula_fixes_node(lesson->formulas, condition) ? &fixed : &read) |=
        formula_at(lesson->formulas, condition)->reads;
  }
  return fixed & read;
}

static int worth(const Conjunction *conjunction, const Conjunction *all) {
  return (int)(conjunction->right * WHOLE / all->right) - (int)conjunction->size * CHARGE_FOR_SIZE;
}

static void offer_to_beam(Beam *beam, const Conjunction *conjunction) {
  for (uint32_t i = 0; i < beam->count; i++)
    if (beam->items[i].right == conjunction->right && beam->items[i].wrong == conjunction->wrong)
      return;
  uint32_t place = beam->count;
  if (place < BEAM)
    beam->count++;
  else if (beam->items[--place].promise >= conjunction->promise)
    return;
  for (; place && beam->items[place - 1].promise < conjunction->promise; place--)
    beam->items[place] = beam->items[place - 1];
  beam->items[place] = *conjunction;
}

// Of conditions that the examples do not tell apart, only the simplest.
static FormulaIds distinct_places(const Lesson *lesson) {
  FormulaIds places = {0};
  Map seen = {0};
  Arena *arena = lesson->formulas->arena;
  for (uint32_t i = 0; i < lesson->conditions.count; i++)
    if (!map_slot(arena, &seen, (Str){(const char *)&lesson->holds[i], sizeof(ExampleSet)})
             ->number++)
      vec_push(arena, &places, i);
  return places;
}

bool lesson_learn(const Lesson *lesson, FormulaIds *guards) {
  Conjunction all = {0};
  memset(&all.admitted, UINT8_MAX, sizeof all.admitted);
  count_admitted(lesson, &all);
  *guards = (FormulaIds){0};
  if (!all.right || !all.wrong)
    return all.right;
  FormulaIds places = distinct_places(lesson);
  Conjunction best = {0};
  Beam beam = {{all}, 1};
  for (uint32_t length = 1; length <= MOST_CONDITIONS; length++) {
    Beam next = {0};
    for (const Conjunction *shorter = beam.items; shorter < beam.items + beam.count; shorter++)
      vec_each (place, &places) {
        Conjunction longer = with_condition(lesson, shorter, *place);
        if (!longer.right || longer.wrong == shorter->wrong || is_roundabout(lesson, &longer) ||
            (best.count && worth(&longer, &all) <= worth(&best, &all)))
          continue;
        // It is far worse to lose right examples, which no further condition brings back.
        longer.promise = worth(&longer, &all) - (double)longer.wrong * WHOLE / all.wrong / 2;
        if (longer.wrong)
          offer_to_beam(&next, &longer);
        else
          best = longer;
      }
    beam = next;
  }
  for (uint32_t i = 0; i < best.count; i++)
    vec_push(lesson->formulas->arena, guards, lesson->conditions.items[best.places[i]]);
  return best.count;
}

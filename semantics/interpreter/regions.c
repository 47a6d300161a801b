// Works out which memory region and address space an address points into.
#include "semantics/interpreter/objects.h"
#include "semantics/interpreter/stack.h"
#include "semantics/term/graph.h"

typedef struct Span {
  uint64_t least, most;
} Span;

// Sees through an object's address, whose high bits are constant, and a constant offset from it.
static Span span_of(Term a, unsigned depth) {
  enum { DEEPEST = 4 };
  if (a.kind == TERM_WORD)
    return (Span){a.word, a.word};
  Span any = {0, word_mask(a.width)};
  if (a.kind != TERM_SYMBOLIC || depth == DEEPEST)
    return any;
  const Term *x = a.node->operands;
  if (a.node->op == TERM_CONCAT && x[0].kind == TERM_WORD) {
    Span low = span_of(x[1], depth + 1);
    return (Span){x[0].word << x[1].width | low.least, x[0].word << x[1].width | low.most};
  }
  if (a.node->op != TERM_ADD || x[1].kind != TERM_WORD)
    return any;
  Span base = span_of(x[0], depth + 1);
  Span sum = {(base.least + x[1].word) & any.most, (base.most + x[1].word) & any.most};
  return sum.least <= sum.most ? sum : any;
}

bool environment_are_apart(Term start, Term size, Term address) {
  Span run = span_of(start, 0), byte = span_of(address, 0);
  uint64_t end = run.most + size.word;
  return size.kind == TERM_WORD && end >= run.most && (end <= byte.least || byte.most < run.least);
}

static bool has_stack(const Function *function) {
  return function && (function->stack.count || function->fixed_stack.count);
}

static Term is_in_an_object(const Environment *w, Term address, unsigned regions) {
  Domain *d = w->d;
  Term inside = term_bool(false);
  vec_each (object, &w->placements) {
    Extent bytes = (*object)->bytes;
    if (regions >> (*object)->region & 1)
      inside = term_or(
          d, inside,
          term_ult(d, term_sub(d, address, term_zext(d, bytes.start, ADDRESS_BITS)), bytes.size));
  }
  return inside;
}

Term environment_is_in(const Environment *w, Term address, unsigned regions) {
  Domain *d = w->d;
  if (!has_stack(w->function) && !has_stack(w->other))
    return term_bool(false);
  if (w->is_wary)
    return is_in_an_object(w, address, regions);
  Span span = span_of(address, 0);
  if (span.least >> REGION_BITS == span.most >> REGION_BITS)
    address = term_word(ADDRESS_BITS, span.least);
  Term high = term_extract(d, address, NARROW_BITS, NARROW_BITS);
  Term fits = term_eq(d, high, term_like(d, high, HIGH_HALF));
  const Target *target = w->function->target;
  if (target_pointer_bits(target, 0) < ADDRESS_BITS ||
      target_convention(target, CONVENTION_NARROW_POINTERS))
    fits = term_or(d, fits, term_is_zero(d, high));
  Term number = term_extract(d, address, REGION_BITS, NARROW_BITS - REGION_BITS);
  Term inside = term_bool(false);
  for (Region region = 0; region < REGION_COUNT; region++)
    if (regions >> region & 1)
      inside = term_or(d, inside, term_eq(d, number, term_like(d, number, FIRST_REGION + region)));
  return term_and(d, fits, inside);
}

Term environment_is_local(const Environment *w, Term address, unsigned regions) {
  if (w->kind == ENVIRONMENT_SYMBOLIC && !(term_holds(address) & HOLDS_LOCAL))
    return term_bool(false);
  return environment_is_in(w, address, regions);
}

static bool tracks_escapes(const Environment *w, Term address) {
  return environment_is_test(w) && address.kind == TERM_WORD;
}

// Fixed stack objects may overlap, so they escape together.
static bool is_argument(const Environment *w, Term address) {
  return term_is_true(
      environment_is_in(w, term_zext(w->d, address, ADDRESS_BITS), 1U << REGION_ARGUMENTS));
}

// The object that may escape and that the address lies in or just after; or NULL.
static const Placement *escaping_object(const Environment *w, Term address) {
  vec_each (object, &w->placements)
    if ((*object)->region == REGION_STACK &&
        address.word - (*object)->bytes.start.word <= (*object)->bytes.size.word)
      return *object;
  return NULL;
}

void environment_note_arguments_escape(Environment *w, Term call) {
  if (tracks_escapes(w, call) && !w->arguments_escape)
    w->arguments_escape = call.word;
}

void environment_note_escape(Environment *w, Term call, Value value) {
  for (uint32_t i = 0; value.type.bits >= NARROW_BITS && i < value_lane_count(value); i++) {
    Term address = value.lanes[i].bits;
    if (!tracks_escapes(w, address))
      continue;
    if (is_argument(w, address))
      environment_note_arguments_escape(w, call);
    Allocation *allocation = allocation_at(w, address, call.word);
    if (allocation)
      allocation->escape_call = MIN(allocation->escape_call, call.word);
    const Placement *object = escaping_object(w, address);
    MapValue *first = object ? map_slot_number(w->d->arena, &w->escapes, (uintptr_t)object) : NULL;
    if (first && !first->number)
      first->number = call.word;
  }
}

Term environment_is_unknown_to(const Environment *w, Term call, Term address) {
  if (!tracks_escapes(w, address))
    return environment_is_local(w, address, REGIONS_PRIVATE);
  const Allocation *allocation = allocation_at(w, address, call.word);
  if (allocation)
    return term_bool(call.word < allocation->escape_call || call.word >= allocation->end_call);
  if (is_argument(w, address))
    return term_bool(!w->arguments_escape || call.word < w->arguments_escape);
  const Placement *object = escaping_object(w, address);
  if (!object)
    return environment_is_local(w, address, REGIONS_PRIVATE);
  const MapValue *first = map_find_number(&w->escapes, (uintptr_t)object);
  return term_bool(!first || call.word < first->number);
}

// One space has no offset: that of the stack, or else the first to be used.
Term environment_space_offset(Environment *w, uint32_t space) {
  Domain *d = w->d;
  Term none = term_word(ADDRESS_BITS, 0);
  if (!w->is_wary)
    return none;
  if (!w->space_offsets.count) {
    bool is_stacked = has_stack(w->function) || has_stack(w->other);
    map_slot_number(d->arena, &w->space_offsets,
                    is_stacked ? target_convention(w->function->target, CONVENTION_STACK_SPACE)
                               : space)
        ->pointer = arena_copy(d->arena, &none, sizeof none);
  }
  MapValue *slot = map_slot_number(d->arena, &w->space_offsets, space);
  if (!slot->pointer) {
    Term offset = term_variable(d, ADDRESS_BITS);
    slot->pointer = arena_copy(d->arena, &offset, sizeof offset);
    environment_beware(w, "it depends on how address spaces overlap");
  }
  return *(const Term *)slot->constant;
}

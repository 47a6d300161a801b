// Functions of types and predicates.
#include "base/limits.h"
#include "language/builtin.h"

static Type first_type(const Call *call) { return call->arguments[0].type; }

static Datum type_of(const Call *call) { return call->arguments[0]; }
static Datum bits(const Call *call) { return datum_number(type_lane_bits(first_type(call))); }
static Datum lanes(const Call *call) { return datum_number(type_lane_count(first_type(call))); }
static Datum element(const Call *call) { return (Datum){.type = type_element(first_type(call))}; }
static Datum is_scalar(const Call *call) { return datum_truth(type_is_scalar(first_type(call))); }
static Datum is_vector(const Call *call) { return datum_truth(type_is_vector(first_type(call))); }
static Datum is_scalable(const Call *call) { return datum_truth(first_type(call).scalable); }
static Datum has_pointers(const Call *call) {
  return datum_truth(type_has_pointers(first_type(call)));
}
static Datum address_space(const Call *call) {
  return datum_number(first_type(call).address_space);
}

static uint32_t settled(const Call *call, uint32_t argument, uint32_t most) {
  return evaluation_settle_number(call->evaluation, call->expr, call->arguments[argument].term, 1,
                                  most);
}

static Datum with_bits(const Call *call) {
  return (Datum){.type = type_with_bits(first_type(call), settled(call, 1, LIMIT_INTEGER_BITS))};
}

static Datum scalar(const Call *call) {
  return (Datum){.type = type_scalar(settled(call, 0, LIMIT_INTEGER_BITS))};
}

static Datum vector(const Call *call) {
  return (Datum){.type =
                     type_vector(settled(call, 0, LIMIT_VECTOR_LANES), call->arguments[1].type)};
}

static Datum with_element(const Call *call) {
  return (Datum){.type = type_with_element(first_type(call), call->arguments[1].type)};
}

// For a symbolic predicate, a choice among the answers for each.
static Datum map_predicate(const Call *call, Predicate (*answer)(Predicate)) {
  Domain *domain = call->evaluation->domain;
  Term given = call->arguments[0].term;
  if (term_is_constant(given))
    return datum_predicate(answer(predicate_of(call->arguments[0])));
  Term result = datum_predicate(answer(FCMP_FALSE)).term;
  for (Predicate each = FCMP_OEQ; each <= ICMP_SLE; each = each == FCMP_TRUE ? ICMP_EQ : each + 1)
    result = term_ite(domain, term_eq(domain, given, datum_predicate(each).term),
                      datum_predicate(answer(each)).term, result);
  return (Datum){.term = result};
}

static Datum swapped(const Call *call) { return map_predicate(call, predicate_swapped); }
static Datum inverse(const Call *call) { return map_predicate(call, predicate_inverse); }

// A float predicate is a set of outcomes.
static Datum join_predicates(const Call *call) {
  Domain *domain = call->evaluation->domain;
  Term a = call->arguments[0].term, b = call->arguments[1].term;
  Term joined = call_variant(call) ? term_or(domain, a, b) : term_and(domain, a, b);
  return (Datum){.term = term_and(domain, joined, datum_predicate(FCMP_TRUE).term)};
}

const Builtin TYPE_BUILTINS[] = {
    PURE("type(%x)", "t", TYPE, type_of, "the type of a register"),
    PURE("bits(T)", "t", NUMBER, bits, "the width of one lane"),
    PURE("lanes(T)", "t", NUMBER, lanes, "the number of lanes; 1 for a scalar"),
    PURE("element(T)", "t", TYPE, element, "the type of one lane"),
    PURE("is_scalar(T)", "t", TRUTH, is_scalar, "neither a vector nor a pointer"),
    PURE("is_vector(T)", "t", TRUTH, is_vector, "a fixed or scalable vector"),
    PURE("is_scalable(T)", "t", TRUTH, is_scalable, "a scalable vector"),
    PURE("has_pointers(T)", "t", TRUTH, has_pointers, "a pointer, or a vector of them"),
    PURE("address_space(T)", "t", NUMBER, address_space, "of a pointer"),
    PURE("scalar(N)", "n", TYPE, scalar, "the scalar of N bits"),
    PURE("vector(N, T)", "nt", TYPE, vector, "N lanes of T's element; the element itself for 1"),
    PURE("with_bits(T, N)", "tn", TYPE, with_bits, "T's lanes, each an integer of N bits"),
    PURE("with_element(T, E)", "tt", TYPE, with_element, "T's lanes, each an element of E"),
    PURE("swapped(P)", "p", PREDICATE, swapped, "the predicate for exchanged operands"),
    PURE("inverse(P)", "p", PREDICATE, inverse, "the predicate that holds when P does not"),
    BUILTIN("conjunction(P, Q)", "pp", PREDICATE, PURE, join_predicates,
            "the float predicate that holds when both do", false),
    BUILTIN("disjunction(P, Q)", "pp", PREDICATE, PURE, join_predicates,
            "the float predicate that holds when either does", true),
    {0},
};

const Builtin *const BUILTIN_FAMILIES[] = {TYPE_BUILTINS, CONSTANT_BUILTINS, FACT_BUILTINS,
                                           TARGET_BUILTINS, NULL};

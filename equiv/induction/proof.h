// The state of one attempt at a proof. Private to this folder.
//
// Both functions are cut into regions, each of which starts at a paired block and has no cycle. For
// each region AFTER is executed first, and then BEFORE. A value is a term over the variables of the
// regions that dominate it: phis, loaded bytes and the results of calls. Whenever a value of BEFORE
// is proved equal to one of AFTER, it takes that one's term, so what follows is identical again.
#pragma once

#include "equiv/experiment.h"
#include "equiv/induction/induction.h"
#include "mir/dominators.h"
#include "semantics/term/graph.h"

typedef struct Proof Proof;

// ---- What an attempt learns for the next ----

// What holds of each lane of one of AFTER's phis, as numbers of low bits.
typedef struct PhiShape {
  uint32_t defined;     // the rest may be undef
  uint32_t as_unsigned; // the rest are zeros
  uint32_t as_signed;   // the rest are copies of the highest of these
  bool is_local;        // it may point to the stack
  bool may_be_poison;
  bool is_set; // some edge has led here
} PhiShape;

// Where memory may hold undef, beside the stack objects that do not escape. A call leaves none.
typedef enum UndefBytes { UNDEF_NOWHERE, UNDEF_ON_STACK, UNDEF_ANYWHERE } UndefBytes;

typedef struct Lessons {
  Arena *arena;
  PhiShape *shapes;     // by AFTER's register
  bool *packs;          // by AFTER's block: its region needs keeps_parts_apart
  Map rejected;         // pairs of phis
  uint8_t *undef_bytes; // by AFTER's block, on entry
  bool has_packing;     // in some region
  bool falls_off;       // some path ends without a return
  uint32_t count;       // how many things have been learnt
} Lessons;

// ---- Regions ----

// All the edges from a region to one block.
typedef struct Arrival {
  const Block *to;
  const Instr *branch;
  Term guard;
  Value *incoming; // for each of its phis
} Arrival;

typedef VEC(Arrival) Arrivals;

// How the blocks of one version are cut into regions.
typedef struct Cuts {
  Blocks order;          // reverse post-order
  uint32_t *place;       // by block number: its index in `order`
  bool *is_head;         // by block number
  const Block **partner; // by block number: the other version's head, once it is known
} Cuts;

typedef struct Side {
  Driver driver;
  Proof *proof;
  Interpreter m;
  Cuts cuts;
  const Block **region_of; // by block number, once it has been executed
  Arrivals waiting, exits; // of the current region: at its own blocks, and at heads
  const Instr *instr;      // that is being executed
  Value *uses;             // by operand: what that reads instead of the register; or NULL
  Map occurrences;         // of the names of choices
} Side;

// ---- Terms ----

// One lane of a value of AFTER.
typedef struct Offer {
  Lane lane;
  const Block *region;
  uint32_t number;
  bool is_taken;      // by a G_FREEZE
  struct Offer *next; // with the same bits
} Offer;

// What is known of a node of the graph.
typedef struct Note {
  const Block *false_in; // a region from which on it is false, as BEFORE is undefined otherwise
  Offer *offers;
  Term *samples;
  bool is_unexcused; // AFTER's poison, which a quick query did not find in BEFORE's
  bool is_high_byte; // of a loaded value
  uint32_t visit;    // the rest is valid if this is Proof.visit
  uint8_t sides, shared_depth, own_depth;
  bool is_open;
  Term copy;
} Note;

// A truth that is false from here on.
typedef struct Fact {
  Term falsehood;
  const struct Fact *previous;
} Fact;

// Which instruction of AFTER made the nodes from one on.
typedef struct Maker {
  uint32_t first_node;
  const Instr *instr;
} Maker;

struct Proof {
  Domain d;
  Environment environment;
  Chooser chooser;
  Side sides[2];
  Side *side;                   // that is being executed
  const Dominators *dominators; // of AFTER
  Effort effort;
  double deadline; // on clock_cpu_seconds
  Lessons *lessons;
  Arena *result_arena;
  Induction result;
  bool is_stale;     // it assumed something that turned out wrong, so only AFTER is followed now
  bool is_misshapen; // the blocks are not paired well
  bool has_failed, has_rejected;
  bool is_lost;        // in this region, as the versions call different things
  bool has_strayed;    // in this region, as they take different branches
  const Block *region; // AFTER's head
  const Block *block;  // that BEFORE is in

  // regions.c
  uint32_t call_count;
  uint32_t *constant_regs, *shared_regs;
  Regs written_reserved;

  // query.c
  VEC(Note) notes;
  uint32_t visit;
  const Fact *facts;
  Arena scratch;
  struct Query *last_query;

  // undef.c
  Map names;
  Terms own_choices; // the frozen ones that BEFORE's current instruction made
  uint64_t undef_subject, instr_count;
  Rewriter again;

  // values.c
  VEC(Offer *) offers, frozen; // the second: those of this region that depend on a G_FREEZE
  uint32_t indexed_offers;
  uint32_t expected_offer; // the one after that which was taken last
  Map by_samples;
  Terms unsampled;
  Reg *namesakes;      // by BEFORE's register: AFTER's with its number or name, or REG_NONE
  uint8_t *agreements; // by BEFORE's register

  // mismatch.c
  VEC(Maker) makers;

  struct Effects *effects; // effects.c
  struct PhiPairs **pairs; // phis.c, by AFTER's block
};

static inline bool is_after(const Side *side) { return side == &side->proof->sides[AFTER]; }

// Whether the current region can be reached only through the other.
static inline bool is_in_scope(const Proof *p, const Block *region) {
  return region && block_dominates(p->dominators, region, p->region);
}

// Valid until the next note of a newer node.
static inline Note *note_of(Proof *p, Term term) {
  if (term.node->id >= p->notes.count)
    vec_resize(p->d.arena, &p->notes, p->d.graph->node_count);
  return &p->notes.items[term.node->id];
}

// The object that starts at the address, or NULL.
static inline const Placement *object_at(const Proof *p, Term address) {
  const MapValue *found =
      term_is_constant(address) ? NULL : map_find_number(&p->environment.starts, address.node->id);
  return found ? found->constant : NULL;
}

// ---- induction.c ----

// Ends the attempt. Only the first reason counts.
void proof_give_up(Proof *p, const char *obstacle);
// Notes that the attempt has assumed too much.
void proof_learn(Proof *p);

// ---- cuts.c ----

typedef enum CutKind {
  CUT_BY_LAYOUT,    // the blocks at the same places are paired
  CUT_BY_NUMBER,    // those with the same numbers
  CUT_BY_OLD_PLACE, // AFTER's numbers are BEFORE's places, as `llc -run-pass` prints them
  CUT_BY_STRUCTURE, // as few as will do, paired when they are first reached
  CUT_KIND_COUNT,
} CutKind;

// False if that kind does not suit the functions, or gives what an earlier one did.
bool cuts_choose(Arena *arena, const Function *const functions[2], CutKind kind, Cuts cuts[2]);

// ---- regions.c ----

void regions_start(Proof *p);
// Executes and compares the regions that start at the paired blocks. AFTER's exits are then left
// for those that it can take.
void region_prove(Proof *p, const Block *head);

// ---- phis.c ----

// Gives both versions' phis their variables, on entering a region.
void phis_enter(Proof *p, const Block *head);
// Widens the shapes of AFTER's phis to hold what arrives.
void phis_widen(Proof *p, const Arrival *arrival);
// Shows that the correspondence of the phis holds on these edges.
void phis_check(Proof *p, const Arrival *before, const Arrival *after);

// ---- facts.c ----

// From now on the truth is false in this region and in those that it dominates.
void facts_deny(Proof *p, Term falsehood);
bool facts_is_denied(Proof *p, Term term);
// Marks the node for the walk that `p->visit` numbers. False if it had the mark already.
bool facts_visit(Proof *p, Term term);
// The disjuncts of `after` that are not among those of `before`, looking at `most` nodes of each.
Terms facts_uncovered(Proof *p, Term after, Term before, uint32_t most);
// Whether `after` plainly holds only if `before` does.
bool facts_imply(Proof *p, Term after, Term before);
// The nearest disjuncts of BEFORE's poison.
Terms facts_excuses(Proof *p, Term poison);

// ---- query.c ----

typedef enum Persistence {
  TRY_QUICKLY,              // for a guess that may well be wrong
  TRY_SOLVER,               // for one that the samples bear out
  TRY_HARD,                 // for what the proof needs
  WITHOUT_CHOICES = 1 << 2, // added to one of those: it must hold for all of BEFORE's choices
} Persistence;

typedef struct Answer {
  Failure failure; // FAILURE_NONE if it holds
  bool ran_out;
  uint32_t lane;
  Term culprit; // of new poison or undefined behaviour, the part of the condition that may hold
} Answer;

// Whether BEFORE's bits equal AFTER's unless they are poison, for some choice of BEFORE's undef.
Answer query_bits(Proof *p, const Lane *before, const Lane *after, uint32_t count, Persistence how);
// Whether `after` holds only if `before` does.
Answer query_implies(Proof *p, Term after, Term before, Persistence how);
// Both of those, for the lanes and their poison.
Answer query_refines(Proof *p, const Lane *before, const Lane *after, uint32_t count,
                     Persistence how);
// The value of a term on which the last query failed. False if that did not depend on it.
bool query_witness(Proof *p, Term term, Int *value);

// ---- undef.c ----

void undef_start(Proof *p);
// The variable with that name, which is made if it is new.
Term named_variable(Proof *p, uint64_t name, uint32_t width, unsigned holds);
// Before an instruction is executed, and after.
void undef_prepare_uses(Side *side);
void undef_tidy_def(Side *side, Value *value);
// Renames the undef of each value that shares some with an earlier one.
void undef_keep_apart(Proof *p, Value *values, uint32_t count, bool in_poison);
// A copy that shares no undef with any other value.
Value undef_detach(Proof *p, Value value);
Lane undef_use_again(Driver *driver, Lane lane);

// ---- values.c ----

typedef enum Agreement { AGREEMENT_UNKNOWN, AGREEMENT_FOUND, AGREEMENT_MISSED } Agreement;

void values_start(Proof *p);
// Makes AFTER's value available to BEFORE.
void values_offer(Proof *p, Reg reg);
// Gives BEFORE's register the terms of AFTER's values that are proved equal to it.
void values_match(Proof *p, Reg reg);
// Whether `a - b` is the same on the samples, which it then gives.
bool values_differ_by_constant(Proof *p, Term a, Term b, Term *difference);
// Marks a variable as a byte that is zero in small numbers.
void values_sample_as_high_byte(Proof *p, Term variable);

// ---- effects.c ----

void effects_start(Proof *p);
// Called on each side at the start of a region, for its current instruction, and at the end.
void effects_enter(Side *side);
void effects_execute(Side *side);
void effects_leave(Side *side);
// Notes what AFTER's memory may hold as it goes to the head.
void effects_pass_on(Proof *p, const Block *head);

// ---- mismatch.c ----

typedef struct Sighting {
  const char *what;
  const Instr *before, *after; // that needed the two to agree
  Answer answer;
  bool is_sentence; // otherwise `what` names what may differ
  Term bits[2];     // that differ, by version; they may have no width
} Sighting;

void mismatch_note(Proof *p, Sighting sighting);
// Checks the lanes, and notes a mismatch unless AFTER's refine BEFORE's.
Failure mismatch_unless_refined(Proof *p, const Lane *before, const Lane *after, uint32_t count,
                                Sighting sighting);
// The same for all the pairs of a comparison.
void mismatch_unless_same(Proof *p, const Comparison *c, Sighting sighting);

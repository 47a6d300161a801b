#include "equiv/site.h"

#include "mirparse/printer.h"
#include "semantics/term/graph.h"

// ---- Text ----

static const char *text_of(Arena *arena, const Instr *instr) {
  if (!instr)
    return NULL;
  Buf text = {0};
  instr = instr_origin(instr);
  mir_print_instr(&text, instr->block->function, instr, PRINT_AS_SOURCE);
  return buf_finish(&text, arena).data;
}

static const char *opcode_of(const Instr *instr) {
  instr = instr ? instr_origin(instr) : NULL;
  return instr ? target_opcode_name(instr->block->function->target, instr->opcode).data : "nothing";
}

// A legalizer that keeps a flag does so on every opcode that it widens.
static const char *cause_of(Arena *arena, const Mismatch *mismatch) {
  const Instr *after = mismatch->after;
  Flags flags = after && mismatch->failure == FAILURE_POISON ? after->flags & FLAGS_POISON : 0;
  if (flags & (FLAG_NUW | FLAG_NSW) && mismatch->is_widened)
    return "nuw or nsw on a widened operation";
  Buf text = {0};
  if (flags) {
    mir_print_flags(&text, flags, " ");
    buf_format(&text, "on %s", opcode_of(after));
  } else {
    buf_format(&text, "%s for %s", opcode_of(after), opcode_of(mismatch->before));
  }
  return buf_finish(&text, arena).data;
}

Site site_of(Arena *arena, const Mismatch *mismatch) {
  const Block *block = mismatch->before ? mismatch->before->block : mismatch->block;
  uint32_t number = block->number_in_source == NO_NUMBER ? block->number : block->number_in_source;
  return (Site){str_format(arena, "bb.%u", number).data,
                text_of(arena, mismatch->before),
                text_of(arena, mismatch->after),
                cause_of(arena, mismatch),
                mismatch->what,
                mismatch->values};
}

// ---- Runs ----

// What the runs did at one mismatch.
typedef struct Evidence {
  uint64_t results[2]; // by version, a hash of all that its instruction gave
  bool is_reached, makes_poison;
} Evidence;

typedef struct Watcher {
  Interpreter *m;
  const Mismatches *mismatches;
  Evidence *evidence;
} Watcher;

static bool has_poison(Domain *d, Value value) {
  return value.lanes && term_is_true(value_any_poison(d, value));
}

static uint32_t compared_bits(const Mismatch *mismatch) {
  uint32_t bits = INT_WORD_BITS;
  const Instr *both[] = {mismatch->before, mismatch->after};
  for (size_t i = 0; i < COUNT_OF(both); i++)
    bits = both[i] && instr_def_count(both[i]) ? MIN(bits, instr_type(both[i], 0).bits) : 0;
  return bits;
}

static void watch(void *context, const Instr *instr, const Value *defs, uint32_t count) {
  const Watcher *w = context;
  Interpreter *m = w->m;
  vec_each (mismatch, w->mismatches) {
    Evidence *evidence = &w->evidence[mismatch - w->mismatches->items];
    evidence->is_reached |= instr->block == mismatch->block;
    if (!count || (instr != mismatch->before && instr != mismatch->after))
      continue;
    uint64_t *results = &evidence->results[!m->is_before];
    for (uint32_t i = 0; i < value_lane_count(*defs); i++)
      *results =
          hash_pair(*results, int_limb(term_int(partial_of(m->d, defs->lanes[i].bits).ones), 0) &
                                  word_mask(MAX(compared_bits(mismatch), 1U)));
    evidence->makes_poison |=
        !m->is_before && has_poison(m->d, *defs) &&
        !any_operand(operand, instr,
                     operand_is_vreg_use(operand) &&
                         has_poison(m->d, m->path.vregs[reg_virtual_index(operand->reg)]));
  }
}

static unsigned likelihood(const Mismatch *mismatch, Evidence evidence, Failure failure) {
  bool is_wrong = mismatch->failure == FAILURE_VALUE;
  bool is_shown =
      is_wrong ? compared_bits(mismatch) && evidence.results[BEFORE] != evidence.results[AFTER]
               : evidence.makes_poison;
  bool suits = is_wrong == (failure == FAILURE_VALUE);
  return evidence.is_reached || is_shown ? 1 + !mismatch->ran_out + 2 * is_shown + 4 * suits : 0;
}

const Mismatch *site_of_failure(Experiment *e, const Mismatches *mismatches, Failure failure) {
  if (mismatches->count <= 1)
    return mismatches->items;
  Evidence *evidence = arena_array(e->d.arena, Evidence, mismatches->count);
  for (unsigned version = BEFORE; version <= AFTER; version++) {
    e->watch[version] = (Watch){watch, &(Watcher){&e->runs[version], mismatches, evidence}};
    experiment_run(e, version, CHOOSE_FIXED);
    e->watch[version] = (Watch){0};
  }
  const Mismatch *best = NULL;
  unsigned most = 0;
  vec_each (mismatch, mismatches) {
    unsigned score = likelihood(mismatch, evidence[mismatch - mismatches->items], failure);
    best = score > most ? mismatch : best;
    most = MAX(most, score);
  }
  return best;
}

// Stores that are rewritten so that AArch64 can make pairs of them.
#include "combiner/access.h"
#include "combiner/native/support.h"
#include "targets/aarch64/hooks.h"

#include <stdlib.h>

typedef struct OffsetStore {
  Instr *store;
  Reg base;
  int64_t offset;
} OffsetStore;

typedef VEC(OffsetStore) Run;

static bool is_offset_store(Worklist *worklist, Instr *instr, OffsetStore *found) {
  if (instr->opcode != G_STORE || access_bits(instr) < 32 ||
      access_bits(instr) != type_bits(instr_type(instr, 0)))
    return false;
  const Instr *sum = operand_made_by(instr, 1, G_PTR_ADD);
  Int offset;
  if (!sum || !worklist_has_one_use(worklist, instr_reg(sum, 0)) ||
      !constant_int(worklist, instr_reg(sum, 2), REACH_DIRECT, &offset) ||
      !int_fits_signed(offset, INT_WORD_BITS - 2))
    return false;
  *found = (OffsetStore){instr, instr_reg(sum, 1), int_to_i64(offset)};
  return true;
}

// A store of what was loaded after `since` could not join the store before it in a pair.
static bool continues(const Run *run, const OffsetStore *next, const Instr *since) {
  enum { PAIR_REACH = 63 }; // in accesses
  const OffsetStore *last = &vec_last(run);
  Type type = instr_type(next->store, 0);
  int64_t bytes = (int64_t)type_bytes(type), reach = PAIR_REACH * bytes;
  const Instr *load = operand_made_by(next->store, 0, G_LOAD);
  if (load && load->block == next->store->block && (!since || instr_precedes(since, load)))
    return false;
  return next->base == last->base && type_equal(type, instr_type(last->store, 0)) &&
         next->offset == last->offset + bytes && next->offset >= reach &&
         next->offset - run->items[0].offset <= reach;
}

static bool rebase(Worklist *worklist, const Run *run) {
  if (run->count <= 2)
    return false;
  const OffsetStore *first = run->items;
  uint32_t pairs = run->count / 2, costs = !is_arithmetic_immediate((uint64_t)llabs(first->offset));
  if (pairs <= costs)
    return false;
  Reg base = instr_reg(first->store, 1);
  vec_each (member, run) {
    Builder builder = builder_before(worklist, member->store, BUILD_SHARED);
    Reg offset = build_i64(&builder, into_new(type_scalar(64)), member->offset - first->offset);
    worklist_set_reg(
        worklist, member->store, 1,
        build_binary(&builder, G_PTR_ADD, into_new(instr_type(member->store, 1)), base, offset, 0));
  }
  return true;
}

bool native_rebase_consecutive_stores(Worklist *worklist, Instr *root) {
  Run run = {0};
  const Instr *since = NULL;
  bool changed = false;
  for (Instr *instr = root; instr; instr = instr->next) {
    OffsetStore next;
    if (!is_offset_store(worklist, instr, &next))
      continue;
    if (run.count) {
      if (!continues(&run, &next, since)) {
        changed |= rebase(worklist, &run);
        run.count = 0;
      }
      since = instr;
    }
    vec_push(&worklist->scratch, &run, next);
  }
  changed |= rebase(worklist, &run);
  return changed || native_decline(worklist, "no run of adjacent stores is out of a pair's reach");
}

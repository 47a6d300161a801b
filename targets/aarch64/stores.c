// Stores that are rewritten so that AArch64 can make pairs of them.
#include "combiner/native/access.h"

bool native_split_store_zero_128(Worklist *worklist, Instr *root) {
  Type type = instr_type(root, 0), half = type_scalar(64);
  Int value;
  if (!type_is_fixed_vector(type) || type_bits(type) != 128 || access_bits(root) != 128 ||
      !memory_is_simple(access_of(root)))
    return native_decline(worklist, "it is not a plain store of a 128-bit vector");
  if (!worklist_has_one_use(worklist, instr_reg(root, 0)) ||
      !constant_or_splat_int(worklist, instr_reg(root, 0), REACH_CASTS, &value) ||
      !int_is_zero(value))
    return native_decline(worklist, "the value is not a zero that only this store uses");

  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  Reg zero = build_i64(&builder, into_new(half), 0);
  Reg addresses[] = {instr_reg(root, 1),
                     build_binary(&builder, G_PTR_ADD, into_new(instr_type(root, 1)),
                                  instr_reg(root, 1), build_i64(&builder, into_new(half), 8), 0)};
  for (int64_t i = 0; i < 2; i++) {
    MemoryOperand memory = access_part(worklist->function, access_of(root), 8 * i, half);
    build_store(&builder, zero, addresses[i], &memory);
  }
  return finish(worklist);
}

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

// Twelve bits, shifted by twelve or not.
static bool is_add_immediate(int64_t number) {
  uint64_t magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number;
  return magnitude < 1 << 12 || (magnitude % (1 << 12) == 0 && magnitude < 1 << 24);
}

static bool rebase(Worklist *worklist, const Run *run) {
  if (run->count <= 2)
    return false;
  const OffsetStore *first = run->items;
  uint32_t pairs = run->count / 2, costs = !is_add_immediate(first->offset);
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

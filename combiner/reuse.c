#include "combiner/reuse.h"

enum { LEAST_BUCKETS = 16, READ_AHEAD_BYTES = 1024 };

const uint8_t REUSE_SCOPES[OPCODE_TARGET_FIRST] = {
    [G_CONSTANT] = REUSE_CONSTANTS,
    [G_FCONSTANT] = REUSE_CONSTANTS,
    [G_IMPLICIT_DEF] = REUSE_CONSTANTS,
    [G_ADD] = REUSE_ALL,
    [G_SUB] = REUSE_ALL,
    [G_MUL] = REUSE_ALL,
    [G_UDIV] = REUSE_ALL,
    [G_SDIV] = REUSE_ALL,
    [G_UREM] = REUSE_ALL,
    [G_SREM] = REUSE_ALL,
    [G_AND] = REUSE_ALL,
    [G_OR] = REUSE_ALL,
    [G_XOR] = REUSE_ALL,
    [G_SHL] = REUSE_ALL,
    [G_LSHR] = REUSE_ALL,
    [G_ASHR] = REUSE_ALL,
    [G_ZEXT] = REUSE_ALL,
    [G_SEXT] = REUSE_ALL,
    [G_ANYEXT] = REUSE_ALL,
    [G_TRUNC] = REUSE_ALL,
    [G_SEXT_INREG] = REUSE_ALL,
    [G_PTR_ADD] = REUSE_ALL,
    [G_SELECT] = REUSE_ALL,
    [G_EXTRACT] = REUSE_ALL,
    [G_UNMERGE_VALUES] = REUSE_ALL,
    [G_BUILD_VECTOR] = REUSE_ALL,
    [G_BUILD_VECTOR_TRUNC] = REUSE_ALL,
    [G_FADD] = REUSE_ALL,
    [G_FSUB] = REUSE_ALL,
    [G_FMUL] = REUSE_ALL,
    [G_FDIV] = REUSE_ALL,
    [G_FABS] = REUSE_ALL,
    [G_FMINNUM] = REUSE_ALL,
    [G_FMAXNUM] = REUSE_ALL,
    [G_FMINNUM_IEEE] = REUSE_ALL,
    [G_FMAXNUM_IEEE] = REUSE_ALL,
};

// The results of a covered instruction all have one type, so the first stands for them.
static ALWAYS_INLINE uint32_t hash_key(const ReuseKey *key) {
  uint64_t place = (uint64_t)key->block->number << 32 | key->opcode << FLAG_BIT_COUNT | key->flags;
  uint64_t hash = hash_pair(place, key->result->type.packed);
  for (uint32_t i = 0; i < key->source_count; i++) {
    const Operand *source = &key->sources[i];
    hash = hash_combine(hash, operand_is_reg(source) ? source->reg : operand_hash(source));
  }
  return (uint32_t)hash;
}

static ALWAYS_INLINE ReuseKey key_of(const ReuseTable *table, const Instr *instr) {
  uint32_t defs = instr_def_count(instr);
  return (ReuseKey){.block = instr->block,
                    .opcode = instr->opcode,
                    .flags = instr->flags,
                    .result = function_vreg(table->function, instr_reg(instr, 0)),
                    .result_count = defs,
                    .sources = instr->operands + defs,
                    .source_count = instr->operand_count - defs};
}

static NOINLINE bool has_key(const ReuseTable *table, const Instr *instr, ReuseKey key) {
  ReuseKey own = key_of(table, instr);
  if (own.block != key.block || own.opcode != key.opcode || own.flags != key.flags ||
      own.result_count != key.result_count || own.source_count != key.source_count ||
      !type_identical(own.result->type, key.result->type) ||
      own.result->reg_class != key.result->reg_class || own.result->bank != key.result->bank)
    return false;
  for (uint32_t i = 0; i < own.source_count; i++)
    if (!operand_equal(&own.sources[i], &key.sources[i]))
      return false;
  return true;
}

static Instr **bucket_of(const ReuseTable *table, uint32_t hash) {
  return &table->buckets[hash & (table->bucket_count - 1)];
}

static ReuseLink *link_of(const ReuseTable *table, const Instr *instr) {
  return &table->links.items[instr->id];
}

static ALWAYS_INLINE Instr *search(const ReuseTable *table, const ReuseKey *key, uint32_t hash) {
  for (Instr *instr = *bucket_of(table, hash); instr; instr = link_of(table, instr)->next) {
    if (link_of(table, instr)->hash == hash && has_key(table, instr, *key))
      return instr;
  }
  return NULL;
}

static void chain(ReuseTable *table, Instr *instr, uint32_t hash) {
  Instr **bucket = bucket_of(table, hash);
  *link_of(table, instr) = (ReuseLink){*bucket, hash, true};
  *bucket = instr;
}

static void make_buckets(ReuseTable *table, uint32_t count) {
  Instr **old = table->buckets;
  uint32_t old_count = table->bucket_count;
  table->buckets = arena_array(table->arena, Instr *, count);
  table->bucket_count = count;
  for (uint32_t i = 0; i < old_count; i++)
    for (Instr *instr = old[i], *next; instr; instr = next) {
      next = link_of(table, instr)->next;
      chain(table, instr, link_of(table, instr)->hash);
    }
}

static ALWAYS_INLINE void list(ReuseTable *table, Instr *instr) {
  if (!reuse_covers(table, instr->opcode) || !operand_is_vreg(&instr->operands[0]))
    return;
  ReuseKey key = key_of(table, instr);
  uint32_t hash = hash_key(&key);
  if (search(table, &key, hash))
    return;
  if (instr->id >= table->links.count)
    vec_resize(table->arena, &table->links, side_table_size(table->function->instr_id_count));
  if (++table->count > table->bucket_count)
    make_buckets(table, table->bucket_count * 2);
  chain(table, instr, hash);
}

void reuse_begin(ReuseTable *table, Arena *arena, const Function *function, ReuseScope scope) {
  *table = (ReuseTable){.arena = arena, .function = function, .scope = scope};
  if (scope == REUSE_NOTHING)
    return;
  uint32_t count = LEAST_BUCKETS;
  while (count < function->instr_id_count / 2)
    count *= 2;
  make_buckets(table, count);
  each_block (block, function)
    each_instr (instr, block) {
      __builtin_prefetch((const char *)instr + READ_AHEAD_BYTES); // the reader made them in order
      list(table, instr);
    }
}

void reuse_flush(ReuseTable *table) {
  for (Instr *instr; (instr = instr_stack_pop(&table->pending));)
    list(table, instr);
}

Instr *reuse_find(ReuseTable *table, const ReuseKey *key) {
  reuse_flush(table);
  return search(table, key, hash_key(key));
}

void reuse_unlist(ReuseTable *table, const Instr *instr) {
  ReuseLink *link = link_of(table, instr);
  Instr **place = bucket_of(table, link->hash);
  while (*place != instr)
    place = &link_of(table, *place)->next;
  *place = link->next;
  link->is_listed = false;
  table->count--;
}

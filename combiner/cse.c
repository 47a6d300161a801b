#include "combiner/cse.h"

enum { LEAST_BUCKETS = 16 };

const uint8_t CSE_SCOPES[OPCODE_TARGET_FIRST] = {
    [G_CONSTANT] = CSE_CONSTANTS,
    [G_FCONSTANT] = CSE_CONSTANTS,
    [G_IMPLICIT_DEF] = CSE_CONSTANTS,
    [G_ADD... G_UREM] = CSE_ALL,
    [G_AND... G_XOR] = CSE_ALL,
    [G_SHL... G_ASHR] = CSE_ALL,
    [G_SEXT... G_ZEXT] = CSE_ALL,
    [G_ANYEXT] = CSE_ALL,
    [G_TRUNC] = CSE_ALL,
    [G_PTR_ADD] = CSE_ALL,
    [G_SELECT] = CSE_ALL,
    [G_EXTRACT] = CSE_ALL,
    [G_UNMERGE_VALUES] = CSE_ALL,
    [G_BUILD_VECTOR] = CSE_ALL,
    [G_BUILD_VECTOR_TRUNC] = CSE_ALL,
    [G_FADD... G_FMUL] = CSE_ALL,
    [G_FDIV] = CSE_ALL,
    [G_FABS] = CSE_ALL,
    [G_FMINNUM... G_FMAXNUM_IEEE] = CSE_ALL,
};

// The results of a covered instruction all have one type, so the first stands for them.
static ALWAYS_INLINE uint32_t hash_key(const CseKey *key) {
  uint64_t place = (uint64_t)key->block->number << 32 | key->opcode << FLAG_BIT_COUNT | key->flags;
  uint64_t hash = hash_pair(place, key->result->type.packed);
  for (uint32_t i = 0; i < key->source_count; i++) {
    const Operand *source = &key->sources[i];
    hash = hash_combine(hash, operand_is_reg(source) ? source->reg : operand_hash(source));
  }
  return (uint32_t)hash;
}

static ALWAYS_INLINE CseKey key_of(const CseTable *table, const Instr *instr) {
  uint32_t defs = instr_def_count(instr);
  return (CseKey){.block = instr->block,
                  .opcode = instr->opcode,
                  .flags = instr->flags,
                  .result = function_vreg(table->function, instr_reg(instr, 0)),
                  .result_count = defs,
                  .sources = instr->operands + defs,
                  .source_count = instr->operand_count - defs};
}

static NOINLINE bool has_key(const CseTable *table, const Instr *instr, CseKey key) {
  CseKey own = key_of(table, instr);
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

static uint32_t *bucket_of(const CseTable *table, uint32_t hash) {
  return &table->buckets[hash & (table->bucket_count - 1)];
}

static CseLink *link_of(const CseTable *table, const Instr *instr) {
  return &table->links.items[instr->id];
}

static ALWAYS_INLINE Instr *search(const CseTable *table, const CseKey *key, uint32_t hash) {
  for (uint32_t next = *bucket_of(table, hash); next;) {
    const CseLink *link = &table->links.items[next - 1];
    if (link->hash == hash && has_key(table, link->instr, *key))
      return link->instr;
    next = link->next;
  }
  return NULL;
}

static void chain(CseTable *table, Instr *instr, uint32_t hash) {
  uint32_t *bucket = bucket_of(table, hash);
  *link_of(table, instr) = (CseLink){instr, *bucket, hash};
  *bucket = instr->id + 1;
}

static void make_buckets(CseTable *table, uint32_t count) {
  table->buckets = arena_array(table->arena, uint32_t, count);
  table->bucket_count = count;
  vec_each (link, &table->links)
    if (link->instr)
      chain(table, link->instr, link->hash);
}

static ALWAYS_INLINE void list(CseTable *table, Instr *instr) {
  if (!cse_covers(table, instr->opcode) || !operand_is_vreg(&instr->operands[0]))
    return;
  CseKey key = key_of(table, instr);
  uint32_t hash = hash_key(&key);
  if (search(table, &key, hash))
    return;
  if (instr->id >= table->links.count)
    vec_resize(table->arena, &table->links, side_table_size(table->function->instr_id_count));
  if (++table->count > table->bucket_count)
    make_buckets(table, table->bucket_count * 2);
  chain(table, instr, hash);
}

void cse_begin(CseTable *table, Arena *arena, const Function *function, CseScope scope) {
  *table = (CseTable){.arena = arena, .function = function, .scope = scope};
  if (scope == CSE_NOTHING)
    return;
  uint32_t count = LEAST_BUCKETS;
  while (count < function->instr_id_count)
    count *= 2;
  make_buckets(table, count);
  vec_resize(arena, &table->is_unread, function->block_number_count);
  memset(table->is_unread.items, true, table->is_unread.count);
}

void cse_read_block(CseTable *table, const Block *block, const Instr *newcomer) {
  table->is_unread.items[block->number] = false;
  each_instr (instr, block) {
    instr_read_ahead(instr);
    if (instr != newcomer)
      list(table, instr);
  }
}

void cse_flush(CseTable *table) {
  for (Instr *instr; (instr = instr_stack_pop(&table->pending));)
    list(table, instr);
}

Instr *cse_find(CseTable *table, const CseKey *key) {
  cse_need_block(table, key->block, NULL);
  cse_flush(table);
  return search(table, key, hash_key(key));
}

void cse_unlist(CseTable *table, const Instr *instr) {
  CseLink *link = link_of(table, instr);
  uint32_t *place = bucket_of(table, link->hash);
  while (*place != instr->id + 1)
    place = &table->links.items[*place - 1].next;
  *place = link->next;
  link->instr = NULL;
  table->count--;
}

#include "combiner/reuse.h"

enum { LEAST_BUCKETS = 16 };

bool reuse_covers(const ReuseTable *table, uint32_t opcode) {
  switch (opcode) {
  case G_CONSTANT:
  case G_FCONSTANT:
  case G_IMPLICIT_DEF: return table->scope != REUSE_NOTHING;
  case G_ADD:
  case G_SUB:
  case G_MUL:
  case G_UDIV:
  case G_SDIV:
  case G_UREM:
  case G_SREM:
  case G_AND:
  case G_OR:
  case G_XOR:
  case G_SHL:
  case G_LSHR:
  case G_ASHR:
  case G_ZEXT:
  case G_SEXT:
  case G_ANYEXT:
  case G_TRUNC:
  case G_SEXT_INREG:
  case G_PTR_ADD:
  case G_SELECT:
  case G_EXTRACT:
  case G_UNMERGE_VALUES:
  case G_BUILD_VECTOR:
  case G_BUILD_VECTOR_TRUNC:
  case G_FADD:
  case G_FSUB:
  case G_FMUL:
  case G_FDIV:
  case G_FABS:
  case G_FMINNUM:
  case G_FMAXNUM:
  case G_FMINNUM_IEEE:
  case G_FMAXNUM_IEEE: return table->scope == REUSE_ALL;
  default: return false;
  }
}

// The results of a covered instruction all have one type, so the first stands for them.
static uint32_t hash_key(const ReuseKey *key) {
  uint64_t hash = hash_combine((uint64_t)key->block->number << 32 | key->opcode, key->flags);
  hash = hash_combine(hash, key->result->type.packed);
  for (uint32_t i = 0; i < key->source_count; i++)
    hash = hash_combine(hash, operand_hash(&key->sources[i]));
  return (uint32_t)hash;
}

static ReuseKey key_of(const ReuseTable *table, const Instr *instr) {
  uint32_t defs = instr_def_count(instr);
  return (ReuseKey){.block = instr->block,
                    .opcode = instr->opcode,
                    .flags = instr->flags,
                    .result = function_vreg(table->function, instr_reg(instr, 0)),
                    .result_count = defs,
                    .sources = instr->operands + defs,
                    .source_count = instr->operand_count - defs};
}

static bool same_key(const ReuseKey *a, const ReuseKey *b) {
  if (a->block != b->block || a->opcode != b->opcode || a->flags != b->flags ||
      a->result_count != b->result_count || a->source_count != b->source_count ||
      !type_identical(a->result->type, b->result->type) ||
      a->result->reg_class != b->result->reg_class || a->result->bank != b->result->bank)
    return false;
  for (uint32_t i = 0; i < a->source_count; i++)
    if (!operand_equal(&a->sources[i], &b->sources[i]))
      return false;
  return true;
}

static Instr **bucket_of(const ReuseTable *table, uint32_t hash) {
  return &table->buckets[hash & (table->bucket_count - 1)];
}

static ReuseLink *link_of(const ReuseTable *table, const Instr *instr) {
  return &table->links.items[instr->id];
}

static Instr *search(const ReuseTable *table, const ReuseKey *key, uint32_t hash) {
  for (Instr *instr = *bucket_of(table, hash); instr; instr = link_of(table, instr)->next) {
    if (link_of(table, instr)->hash != hash)
      continue;
    ReuseKey other = key_of(table, instr);
    if (same_key(key, &other))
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

static void list(ReuseTable *table, Instr *instr) {
  if (!reuse_covers(table, instr->opcode) || !operand_is_vreg(&instr->operands[0]))
    return;
  ReuseKey key = key_of(table, instr);
  uint32_t hash = hash_key(&key);
  if (search(table, &key, hash))
    return;
  if (instr->id >= table->links.count)
    vec_resize(table->arena, &table->links, table->function->instr_id_count);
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
    each_instr (instr, block)
      list(table, instr);
}

void reuse_flush(ReuseTable *table) {
  for (Instr *instr; (instr = instr_stack_pop(&table->pending));)
    list(table, instr);
}

Instr *reuse_find(ReuseTable *table, const ReuseKey *key) {
  reuse_flush(table);
  return search(table, key, hash_key(key));
}

void reuse_forget(ReuseTable *table, const Instr *instr) {
  instr_stack_remove(&table->pending, instr);
  if (instr->id >= table->links.count || !link_of(table, instr)->is_listed)
    return;
  ReuseLink *link = link_of(table, instr);
  Instr **place = bucket_of(table, link->hash);
  while (*place != instr)
    place = &link_of(table, *place)->next;
  *place = link->next;
  link->is_listed = false;
  table->count--;
}

void reuse_note(ReuseTable *table, Instr *instr) {
  reuse_forget(table, instr);
  if (reuse_covers(table, instr->opcode))
    instr_stack_push(table->arena, &table->pending, instr);
}

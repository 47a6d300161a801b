#include "semantics/interpreter/access.h"

#include "mir/module.h"
#include "semantics/interpreter/objects.h"

enum { LONGEST_CHAIN = 64, MOST_PAIRED = 256, MOST_SYMBOLIC_PAIRED = 32 };
// The flags that say more of the bytes than how they are accessed. A target's own may.
enum { CLAIM_FLAGS = ~(MEMORY_LOAD | MEMORY_STORE | MEMORY_VOLATILE | MEMORY_NON_TEMPORAL) };

const Operand *access_base_object(const Interpreter *m, Reg pointer) {
  for (unsigned i = 0; i < LONGEST_CHAIN && reg_is_virtual(pointer); i++) {
    const Operand *def = function_vreg(m->function, pointer)->defs;
    if (!def || def->next || !m->path.vregs[reg_virtual_index(pointer)].lanes)
      return NULL;
    const Instr *instr = def->parent;
    if (instr->opcode == G_FRAME_INDEX || instr->opcode == G_GLOBAL_VALUE ||
        instr->opcode == G_CONSTANT_POOL)
      return instr->operands[1].target_flags ? NULL : &instr->operands[1];
    if (instr->opcode != G_PTR_ADD && instr->opcode != OP_COPY)
      return NULL;
    pointer = instr_reg(instr, 1);
  }
  return NULL;
}

Term extent_holds(Domain *d, Extent extent, Term address) {
  Term distance = term_sub(d, address, term_zext(d, extent.start, address.width));
  return term_ult(d, term_zext(d, distance, ADDRESS_BITS), extent.size);
}

static Term overlap(Domain *d, Extent a, Extent b) {
  return term_or(d, term_and(d, term_is_nonzero(d, b.size), extent_holds(d, a, b.start)),
                 term_and(d, term_is_nonzero(d, a.size), extent_holds(d, b, a.start)));
}

static const Placement *placement_of(Interpreter *m, const Operand *operand, uint32_t width) {
  Operand object = environment_object(m->function, operand);
  return environment_placement(m->environment, &object, width);
}

static const Placement *base_of(Interpreter *m, const InterpreterAccess *access) {
  return access->object ? placement_of(m, access->object, access->bytes.start.width) : NULL;
}

// ---- Faults ----

static Term if_any_bytes(Domain *d, const InterpreterAccess *access, Term fault) {
  return term_and(d, term_is_nonzero(d, access->bytes.size), fault);
}

// Where the memory operand's base lies, if it is right.
static Term origin_of(Domain *d, const InterpreterAccess *access) {
  Term start = access->bytes.start;
  return term_sub(d, start, term_like(d, start, access->memory->offset));
}

Term access_is_misaligned(Interpreter *m, const InterpreterAccess *access) {
  Domain *d = m->d;
  if (!access->memory || !access->memory->base_align_log2)
    return term_bool(false);
  Term base = origin_of(d, access);
  Term low = term_extract(d, base, 0, MIN(access->memory->base_align_log2, base.width));
  return if_any_bytes(d, access, term_is_nonzero(d, low));
}

Term access_leaves_its_object(Interpreter *m, const InterpreterAccess *access) {
  Domain *d = m->d;
  const Placement *object = base_of(m, access);
  if (!object || !object->has_size || !object->bytes.size.word ||
      object->region == REGION_ARGUMENTS)
    return term_bool(false);
  Extent starts = object->bytes;
  starts.size = term_sub(d, term_word(ADDRESS_BITS, starts.size.word + 1), access->bytes.size);
  Term fits = term_and(d, term_ule(d, access->bytes.size, object->bytes.size),
                       extent_holds(d, starts, access->bytes.start));
  return if_any_bytes(d, access, term_not(d, fits));
}

Term access_is_to_dead_object(Interpreter *m, const InterpreterAccess *access) {
  Domain *d = m->d;
  Term fault = term_bool(false);
  const Term *dead = interpreter_dead_objects(m, access->lifetime_count);
  const Placement *base = base_of(m, access);
  for (uint32_t i = 0; dead && i < m->function->stack.count; i++) {
    if (term_is_false(dead[i]))
      continue;
    const Placement *object = environment_stack_object(m->environment, i);
    if (!object || (base && base != object) ||
        (!base && object->region == REGION_PRIVATE &&
         term_is_false(environment_is_local(
             m->environment, term_zext(d, access->bytes.start, ADDRESS_BITS), REGIONS_PRIVATE))))
      continue;
    Term hits = base ? term_bool(true) : overlap(d, object->bytes, access->bytes);
    fault = term_or(d, fault, term_and(d, dead[i], hits));
  }
  return if_any_bytes(d, access, fault);
}

Term access_any_fault(Interpreter *m, AccessFault *fault) {
  Term any = term_bool(false);
  vec_each (access, &m->accesses)
    any = term_or(m->d, any, term_and(m->d, access->guard, fault(m, access)));
  return any;
}

static Term is_null(Interpreter *m, const InterpreterAccess *access) {
  Term zero = term_and(m->d, term_bool(!access->object && !access->space),
                       term_is_zero(m->d, access->bytes.start));
  bool is_valid =
      term_is_false(zero) || function_has_attribute(m->function, "null_pointer_is_valid", NULL);
  return is_valid ? term_bool(false) : if_any_bytes(m->d, access, zero);
}

static Term is_beyond_room(Interpreter *m, const InterpreterAccess *access) {
  const Placement *object = base_of(m, access);
  if (!object || object->bytes.size.word <= LARGEST_SIZE)
    return term_bool(false);
  Extent room = {object->bytes.start, term_word(ADDRESS_BITS, LARGEST_SIZE), false};
  return term_not(m->d, extent_holds(m->d, room, access->bytes.start));
}

static Term writes_a_constant(Interpreter *m, const InterpreterAccess *access) {
  Term writes = term_bool(false);
  vec_each (object, &m->environment->placements)
    if (access->bytes.is_written && (*object)->is_constant)
      writes = term_or(m->d, writes, overlap(m->d, (*object)->bytes, access->bytes));
  return writes;
}

// ---- Claims ----

static const MemoryMetadata *metadata_of(const MemoryOperand *memory) {
  static const MemoryMetadata none = {0};
  return memory->metadata ? memory->metadata : &none;
}

bool access_has_noalias_parameter(const Function *function) {
  return function->ir && str_contains(function->ir->parameters, "noalias");
}

static unsigned flags_of(const MemoryOperand *memory) {
  bool is_table = memory->base >= MEMORY_BASE_GOT && memory->base <= MEMORY_BASE_CONSTANT_POOL;
  return memory->flags | (is_table ? MEMORY_INVARIANT | MEMORY_DEREFERENCEABLE : 0);
}

// Whether alias analysis might find that the two do not overlap.
static bool may_be_said_apart(const Function *function, const InterpreterAccess *first,
                              const InterpreterAccess *second) {
  const MemoryOperand *a = first->memory, *b = second->memory;
  if (first->space != second->space || !a || !b)
    return first->space != second->space;
  const MemoryMetadata *x = metadata_of(a), *y = metadata_of(b);
  return (flags_of(a) | flags_of(b)) & MEMORY_INVARIANT ||
         (x->tbaa.size && y->tbaa.size && !str_equal(x->tbaa, y->tbaa)) ||
         (x->alias_scope.size && y->noalias.size) || (x->noalias.size && y->alias_scope.size) ||
         (a->base == MEMORY_BASE_IR && b->base == MEMORY_BASE_IR && !str_equal(a->text, b->text) &&
          access_has_noalias_parameter(function));
}

Term access_rules_out_input(Interpreter *m) {
  static AccessFault *const faults[] = {access_is_misaligned,     access_leaves_its_object,
                                        access_is_to_dead_object, is_null,
                                        is_beyond_room,           writes_a_constant};
  Domain *d = m->d;
  Term any = term_bool(false);
  for (size_t i = 0; i < COUNT_OF(faults); i++)
    any = term_or(d, any, access_any_fault(m, faults[i]));
  // A formula only steers the search, as each counterexample is then run.
  uint32_t reach =
      m->environment->kind == ENVIRONMENT_SYMBOLIC ? MOST_SYMBOLIC_PAIRED : MOST_PAIRED;
  const InterpreterAccess *all = m->accesses.items;
  for (uint32_t i = 0; i < m->accesses.count; i++) {
    for (const InterpreterAccess *a = &all[i], *b = a - MIN(i, reach); b < a; b++) {
      if ((a->bytes.is_written || b->bytes.is_written || a->space != b->space) &&
          !(a->object && b->object) && may_be_said_apart(m->function, a, b))
        any = term_or(d, any,
                      term_and(d, term_and(d, a->guard, b->guard), overlap(d, a->bytes, b->bytes)));
    }
  }
  return any;
}

static uint64_t node_identity(const Function *function, Str reference) {
  return reference.size ? str_hash(function_metadata(function, reference)) : 0;
}

static unsigned claimed_flags(const Interpreter *m, const InterpreterAccess *access) {
  unsigned flags = flags_of(access->memory) & CLAIM_FLAGS;
  if (!access->object)
    return flags;
  Operand operand = environment_object(m->function, access->object);
  const Placement *object =
      environment_placement(m->environment, &operand, access->bytes.start.width);
  return flags &
         ~((object->has_size && object->region != REGION_ARGUMENTS ? MEMORY_DEREFERENCEABLE : 0) |
           (object->is_constant ? MEMORY_INVARIANT : 0));
}

bool access_has_claims(Interpreter *m, const InterpreterAccess *access) {
  if (!access->memory)
    return false;
  const MemoryMetadata *says = metadata_of(access->memory);
  return access->may_be_tail_call || claimed_flags(m, access) || says->tbaa.size ||
         says->alias_scope.size || says->noalias.size || says->noalias_address_space.size ||
         (access->memory->address_space && access->memory->address_space != access->space);
}

bool access_grants_claims(const Interpreter *before, const InterpreterAccess *old,
                          const Interpreter *after, const InterpreterAccess *new) {
  if (!old->memory || new->may_be_tail_call > old->may_be_tail_call ||
      claimed_flags(after, new) & ~flags_of(old->memory))
    return false;
  const MemoryMetadata *had = metadata_of(old->memory), *has = metadata_of(new->memory);
  const Str nodes[][2] = {{had->tbaa, has->tbaa},
                          {had->alias_scope, has->alias_scope},
                          {had->noalias, has->noalias},
                          {had->noalias_address_space, has->noalias_address_space}};
  for (size_t i = 0; i < COUNT_OF(nodes); i++)
    if (nodes[i][1].size &&
        node_identity(before->function, nodes[i][0]) != node_identity(after->function, nodes[i][1]))
      return false;
  uint32_t space = new->memory->address_space;
  return !space || space == new->space || space == old->memory->address_space;
}

// ---- Bases ----

static uint64_t base_identity(const Function *function, const MemoryOperand *memory) {
  if (memory->base != MEMORY_BASE_FRAME_INDEX)
    return hash_pair(memory->base, memory->text.size ? str_hash(memory->text) : 0);
  Operand object =
      environment_object(function, &(Operand){OPERAND_FRAME_INDEX, .index = memory->frame_index});
  return hash_combine(hash_pair(memory->base, (uint32_t)object.index), object.offset);
}

Term access_misses_its_base(Interpreter *m, const InterpreterAccess *access) {
  const MemoryOperand *memory = access->memory;
  const Operand *object = access->object;
  if (!memory || !memory->base)
    return term_bool(false);
  if (memory->base == MEMORY_BASE_CONSTANT_POOL)
    return term_bool(!object || object->kind != OPERAND_CONSTANT_POOL);
  Operand base = {OPERAND_FRAME_INDEX, .index = memory->frame_index};
  if (memory->base == MEMORY_BASE_IR && object && object->kind == OPERAND_GLOBAL &&
      str_starts_with(memory->text, "@") && str_equal(str_drop(memory->text, 1), object->text))
    base = (Operand){OPERAND_GLOBAL, .text = object->text};
  else if (memory->base != MEMORY_BASE_FRAME_INDEX)
    return term_bool(true);
  base = environment_object(m->function, &base);
  return term_ne(m->d, origin_of(m->d, access),
                 environment_address(m->environment, &base, access->bytes.start.width));
}

Term access_shares_base(const Interpreter *before, const InterpreterAccess *old,
                        const Interpreter *after, const InterpreterAccess *new) {
  if (!old->memory || old->space != new->space ||
      base_identity(before->function, old->memory) != base_identity(after->function, new->memory))
    return term_bool(false);
  Domain *d = before->d;
  Term a = origin_of(d, old), b = origin_of(d, new);
  return a.width == b.width ? term_eq(d, a, b) : term_bool(false);
}

uint64_t memory_operand_identity(const Function *function, const MemoryOperand *memory) {
  const MemoryMetadata *says = metadata_of(memory);
  const uint64_t parts[] = {memory->flags,
                            memory->base_align_log2,
                            memory->ordering,
                            memory->failure_ordering,
                            memory->address_space,
                            memory->type.packed,
                            memory->offset,
                            says->sync_scope.size ? str_hash(says->sync_scope) : 0,
                            node_identity(function, says->tbaa),
                            node_identity(function, says->alias_scope),
                            node_identity(function, says->noalias),
                            node_identity(function, says->noalias_address_space),
                            node_identity(function, says->range)};
  uint64_t hash = base_identity(function, memory);
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    hash = hash_combine(hash, parts[i]);
  return hash;
}

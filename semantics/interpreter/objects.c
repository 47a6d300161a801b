// Each object has pages of its own in its region, and starts anywhere in the first that its
// alignment allows.
#include "semantics/interpreter/objects.h"

#include "mir/module.h"
#include "semantics/opcodes/meaning.h"
#include "semantics/term/graph.h"

enum {
  PAGE_BITS = 12,
  PAGE_BYTES = 1 << PAGE_BITS,
  UNKNOWN_SIZE = 1 << 16,
  LONGEST_CHAIN = 64,
  MOST_KEPT_APART = 32,
};

typedef struct Object {
  Region region;
  uint64_t size, alignment;
  Str initializer; // with its type
  bool is_constant;
  bool has_size; // or else `size` is a guess
  uint32_t space;
} Object;

typedef struct Image {
  Object object;
  uint64_t address;
  uint8_t *bytes;
} Image;

// ---- Stack objects ----

// Whether the pointer, or one computed from it, is used as anything but an address.
static bool escapes(const Function *function, Reg pointer, unsigned depth) {
  if (!reg_is_virtual(pointer) || depth == LONGEST_CHAIN)
    return true;
  each_use (use, function, pointer) {
    const Instr *user = use->parent;
    bool is_address = instr_is_load(user) || (user->opcode == G_STORE && use != user->operands) ||
                      (user->opcode >= G_MEMCPY && user->opcode <= G_BZERO) ||
                      user->opcode == G_MEMSET_INLINE;
    if (is_address || instr_is_debug(user))
      continue;
    if ((user->opcode != G_PTR_ADD && user->opcode != OP_COPY) ||
        function_vreg(function, pointer)->defs->next ||
        escapes(function, instr_reg(user, 0), depth + 1))
      return true;
  }
  return false;
}

static StackUse use_by(const Function *function, const Instr *instr) {
  bool is_private = instr_has_property(instr, DESC_META) ||
                    (instr->opcode == G_FRAME_INDEX && !escapes(function, instr_reg(instr, 0), 0));
  return is_private ? STACK_PRIVATE : STACK_ESCAPES;
}

const StackUse *objects_stack_uses(Arena *arena, const Function *function) {
  StackUse *uses = arena_array(arena, StackUse, function->stack.count);
  each_function_instr (instr, function)
    each_operand (operand, instr)
      if (operand->kind == OPERAND_FRAME_INDEX && operand->index >= 0 &&
          uses[operand->index] != STACK_ESCAPES)
        uses[operand->index] = use_by(function, instr);
  // A va_list points to the objects in which the argument registers are saved, which have no name.
  if (any_instr(instr, function, instr->opcode == G_VASTART))
    for (uint32_t i = 0; i < function->stack.count; i++)
      uses[i] = function->stack.items[i].name.size ? uses[i] : STACK_ESCAPES;
  return uses;
}

static void include_object(Object *object, const StackObject *own, uint64_t offset) {
  object->size = MAX(object->size, offset + own->size);
  uint64_t both = own->alignment | offset;
  object->alignment = MAX(object->alignment, both & -both);
}

// The fixed objects are parts of one, as llc renumbers them and they may overlap.
static Object describe_stack_object(Environment *w, int32_t index) {
  const Function *versions[] = {w->function, w->other};
  Object object = {index < 0 ? REGION_ARGUMENTS : REGION_PRIVATE, .alignment = 1, .has_size = true,
                   .space = target_convention(w->function->target, CONVENTION_STACK_SPACE)};
  for (size_t i = 0; i < COUNT_OF(versions) && versions[i]; i++) {
    if (index < 0) {
      vec_each (part, &versions[i]->fixed_stack)
        include_object(&object, part, MAX(part->offset, 0));
    } else if ((uint32_t)index < versions[i]->stack.count) {
      include_object(&object, function_stack_object(versions[i], index), 0);
      if (!w->stack_uses[i])
        w->stack_uses[i] = objects_stack_uses(w->d->arena, versions[i]);
      if (w->stack_uses[i][index] == STACK_ESCAPES)
        object.region = REGION_STACK;
    }
  }
  return object;
}

// ---- Globals ----

static void describe_variable(const Module *module, Str text, Object *object) {
  bool may_be_replaced = false;
  Str word;
  while ((word = ir_next(&text)).size && !str_is(word, "global") && !str_is(word, "constant"))
    may_be_replaced |= str_contains(word, "extern") || str_is(word, "weak") ||
                       str_is(word, "linkonce") || str_is(word, "common");
  Str typed = text;
  IrType type;
  if (!ir_take_type(&module->ir, module->data_layout, &text, &type))
    return;
  object->is_constant = str_is(word, "constant");
  object->has_size = type.size;
  object->size = type.size ? type.size : object->size;
  object->alignment = type.alignment;
  if (!may_be_replaced && type.size && type.size <= LARGEST_SIZE)
    object->initializer = typed;
  while ((word = ir_next(&text)).size)
    if (str_is(word, "align"))
      str_to_u64(ir_next(&text), &object->alignment);
}

Str objects_pool_entry(const Function *function, int32_t index) {
  const Field *pool = field_find(&function->header, "constants");
  return pool && (uint32_t)index < pool->count ? field_text(&pool->items[index], "value") : STR("");
}

static void describe_pool_entry(const Environment *w, int32_t index, Object *object) {
  bool is_new = w->other && !objects_pool_entry(w->function, index).size;
  const Function *owner = is_new ? w->other : w->function;
  Str typed = objects_pool_entry(owner, index);
  Str text = typed;
  IrType type;
  const Module *module = owner->module;
  if (module && ir_take_type(&module->ir, module->data_layout, &text, &type) && type.size &&
      type.size <= LARGEST_SIZE)
    *object = (Object){REGION_GLOBAL, type.size,           type.alignment,
                       typed,         .is_constant = true, .has_size = true};
}

static Object describe(Environment *w, const Operand *operand) {
  if (operand->kind == OPERAND_FRAME_INDEX)
    return describe_stack_object(w, operand->index);
  Object object = {REGION_GLOBAL, .size = UNKNOWN_SIZE, .alignment = 1};
  const Module *module = w->function->module;
  const IrGlobal *global =
      module && operand->kind == OPERAND_GLOBAL ? ir_find_global(&module->ir, operand->text) : NULL;
  if (global && global->kind == IR_VARIABLE)
    describe_variable(module, global->text, &object);
  object.space = global ? global->address_space : 0;
  if (operand->kind == OPERAND_CONSTANT_POOL)
    describe_pool_entry(w, operand->index, &object);
  return object;
}

// llc respells initializers, so it is their bytes that are compared. One environment reads both, so
// that each global that they point to has one address.
bool objects_same_constant(Arena *arena, const Function *before, const Function *after,
                           const Operand *global) {
  ArenaMark mark = arena_mark(arena);
  Domain d = {.arena = arena};
  Environment w = {.d = &d, .function = before};
  Object old = describe(&w, global),
         new = describe(&(Environment){.d = &d, .function = after}, global);
  bool same = !old.is_constant || !old.initializer.size || !new.initializer.size ||
              str_equal(old.initializer, new.initializer);
  if (!same && old.size == new.size) {
    uint8_t *old_bytes = arena_alloc(arena, old.size), *new_bytes = arena_alloc(arena, old.size);
    same = initializer_read(&w, before->module, old.initializer, old_bytes, old.size) &&
           initializer_read(&w, after->module, new.initializer, new_bytes, old.size) &&
           !memcmp(old_bytes, new_bytes, old.size);
  }
  arena_rewind(arena, mark);
  return same && new.is_constant <= old.is_constant;
}

bool objects_initial_byte(Environment *w, uint64_t address, bool only_constants, uint8_t *byte) {
  for (uint32_t i = 0; i < w->images.count; i++) {
    Image *image = w->images.items[i];
    const Object *object = &image->object;
    if (address - image->address >= object->size || (only_constants && !object->is_constant))
      continue;
    if (!image->bytes) {
      image->bytes = arena_alloc(w->d->arena, object->size);
      if (!initializer_read(w, w->function->module, object->initializer, image->bytes,
                            object->size))
        image->object.size = 0;
    }
    *byte = image->bytes[address - image->address];
    return object->size;
  }
  return false;
}

// An entry that points to a global has no fixed bytes.
static const uint8_t *pool_bytes(Environment *w, const Object *entry) {
  if (!entry->initializer.size || str_contains(entry->initializer, "@"))
    return NULL;
  uint8_t *bytes = arena_alloc(w->d->arena, entry->size);
  return initializer_read(w, w->function->module, entry->initializer, bytes, entry->size) ? bytes
                                                                                          : NULL;
}

bool objects_read_pool(const Environment *w, Term address, Value bytes) {
  uint64_t offset, count = value_lane_count(bytes);
  Term base = term_split_offset(address, &offset);
  const MapValue *found =
      base.kind == TERM_SYMBOLIC ? map_find_number(&w->starts, base.node->id) : NULL;
  const Placement *entry = found ? found->constant : NULL;
  if (!entry || !entry->pool_bytes || offset >= entry->bytes.size.word ||
      count > entry->bytes.size.word - offset)
    return false;
  for (uint64_t i = 0; i < count; i++)
    bytes.lanes[i] = lane_of(term_word(BYTE_BITS, entry->pool_bytes[offset + i]));
  return true;
}

// ---- Addresses ----

static const char *name_of(Arena *arena, const Operand *operand) {
  int32_t index = operand->index;
  switch (operand->kind) {
  case OPERAND_FRAME_INDEX:
    return index < 0 ? "%fixed-stack" : str_format(arena, "%%stack.%d", index).data;
  case OPERAND_CONSTANT_POOL: return str_format(arena, "%%const.%d", index).data;
  case OPERAND_JUMP_TABLE: return str_format(arena, "%%jump-table.%d", index).data;
  default: return str_format(arena, "@%.*s", STR_ARG(operand->text)).data;
  }
}

static uint64_t reserve(Environment *w, const Object *object) {
  uint64_t unit = MAX(MIN(object->alignment, (uint64_t)LARGEST_SIZE), (uint64_t)PAGE_BYTES);
  uint64_t start = (w->region_used[object->region] + unit) / unit * unit;
  w->region_used[object->region] = start + MIN(object->size, (uint64_t)LARGEST_SIZE) + PAGE_BYTES;
  return (uint64_t)HIGH_HALF << NARROW_BITS |
         (((uint64_t)(FIRST_REGION + object->region) << REGION_BITS) + start);
}

Term objects_would_cross(Domain *d, Term start, Term distance) {
  Term end = term_add(d, start, distance);
  Term wraps = term_and_not(d, term_sign(d, start), term_sign(d, end));
  return term_or(d, term_or(d, term_sign(d, distance), wraps),
                 meaning_crosses_fence(d, start, end));
}

// Of a very large object only the start is considered, or there might be no room for it.
static Term sure_size(Domain *d, const Placement *object) {
  return term_u64(d, object->bytes.start.width,
                  object->has_size ? MIN(object->bytes.size.word, (uint64_t)LARGEST_SIZE) : 0);
}

Term objects_may_lie_at(Domain *d, const Placement *object, Term start) {
  Term is_null = term_and(d, term_bool(!object->may_be_null), term_is_zero(d, start));
  return term_not(d, term_or(d, is_null, objects_would_cross(d, start, sure_size(d, object))));
}

// Objects that may be merged, or whose size is not known, may overlap: that only loses proofs.
static void limit_layout(Environment *w, const Placement *object) {
  Domain *d = w->d;
  Term start = object->bytes.start, end = term_add(d, start, sure_size(d, object));
  Term possible = objects_may_lie_at(d, object, start);
  for (uint32_t i = 0; object->has_size && i < MIN(w->placements.count, MOST_KEPT_APART); i++) {
    const Placement *other = w->placements.items[i];
    Term from = other->bytes.start;
    if (!other->has_size || other->space != object->space || from.width != start.width ||
        (other->is_constant && object->is_constant))
      continue;
    Term to = term_add(d, from, sure_size(d, other));
    possible = term_and(d, possible, term_or(d, term_ule(d, end, from), term_ule(d, to, start)));
  }
  w->layout_is_possible =
      w->layout_is_possible.width ? term_and(d, w->layout_is_possible, possible) : possible;
}

static Term place_freely(Domain *d, const Object *object, unsigned holds, uint32_t width) {
  uint32_t low = MIN((uint32_t)__builtin_ctzll(object->alignment | LARGEST_SIZE), width - 1);
  return term_insert(d, term_word(width, 0), graph_variable(d, width - low, holds), low);
}

static Term place(Environment *w, const Operand *operand, const Object *object, uint32_t width) {
  Domain *d = w->d;
  unsigned holds = HOLDS_PLACE | (object->region == REGION_GLOBAL ? 0 : HOLDS_LOCAL);
  holds |= object->region == REGION_PRIVATE ? HOLDS_PRIVATE : 0;
  if (w->is_wary)
    return place_freely(d, object, holds, width);
  uint32_t low = MIN(__builtin_ctzll(object->alignment | PAGE_BYTES), PAGE_BITS);
  Term address = term_word(ADDRESS_BITS, reserve(w, object));
  if (w->kind == ENVIRONMENT_SAMPLED)
    address.word += (random_next(&w->sampler.random) << low) % PAGE_BYTES;
  if (w->kind == ENVIRONMENT_SYMBOLIC) {
    // An object aligned to a page can only vary in a high bit, but must vary to be known as local.
    bool is_paged = low == PAGE_BITS;
    Term variable = graph_variable(d, is_paged ? 1 : PAGE_BITS - low, holds);
    address = term_insert(d, address, variable, is_paged ? REGION_BITS - 1 : low);
  }
  Value value = value_immediate(d, term_zext(d, address, width));
  if (w->kind == ENVIRONMENT_SOLVED) {
    Operand base = *operand;
    base.offset = 0;
    value =
        environment_solve(w, value_immediate(d, environment_address(w->symbolic, &base, width)));
  } else if (w->kind == ENVIRONMENT_GIVEN) {
    value = environment_given(w, name_of(d->arena, operand), value);
  }
  return value.lanes->bits;
}

Operand environment_object(const Function *function, const Operand *operand) {
  Operand object = *operand;
  if (object.kind == OPERAND_FRAME_INDEX && object.index < 0) {
    object.offset = function_stack_object(function, object.index)->offset;
    object.index = -1;
  }
  return object;
}

const Placement *environment_placement(Environment *w, const Operand *operand, uint32_t width) {
  Arena *arena = w->d->arena;
  bool is_named = operand->kind != OPERAND_FRAME_INDEX && operand->kind != OPERAND_CONSTANT_POOL &&
                  operand->kind != OPERAND_JUMP_TABLE;
  uint64_t key = is_named ? str_hash(operand->text)
                          : hash_pair(operand->kind, (uint32_t)operand->index + UINT64_C(1));
  const MapValue *known = map_find_number(&w->objects, key);
  if (known || !width)
    return known ? known->constant : NULL;
  Object object = describe(w, operand);
  Term address = place(w, operand, &object, width);
  Placement *placement = arena_new(arena, Placement);
  *placement =
      (Placement){{address, term_word(ADDRESS_BITS, object.size), false},
                  object.region,
                  object.has_size,
                  .is_constant = object.is_constant,
                  .may_be_null = object.space ||
                                 function_has_attribute(w->function, "null_pointer_is_valid", NULL),
                  .space = object.space};
  if (w->is_wary)
    limit_layout(w, placement);
  if (address.kind == TERM_SYMBOLIC) {
    map_slot_number(arena, &w->starts, address.node->id)->constant = placement;
    placement->pool_bytes = operand->kind == OPERAND_CONSTANT_POOL ? pool_bytes(w, &object) : NULL;
  }
  map_slot_number(arena, &w->objects, key)->constant = placement;
  vec_push(arena, &w->placements, placement);
  if (object.initializer.size && address.kind == TERM_WORD) {
    Image image = {object, address.word, NULL};
    vec_push(arena, &w->images, arena_copy(arena, &image, sizeof image));
  }
  return placement;
}

Term environment_address(Environment *w, const Operand *operand, uint32_t width) {
  Domain *d = w->d;
  Term address = environment_placement(w, operand, width)->bytes.start;
  int64_t move = w->moves_stack && operand->kind == OPERAND_FRAME_INDEX && operand->index >= 0
                     ? STACK_MOVE
                     : 0;
  if (w->records)
    environment_record(w, name_of(d->arena, operand), value_immediate(d, address));
  return term_add(d, term_zext(d, address, width), term_i64(d, width, operand->offset + move));
}

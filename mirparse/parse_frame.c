// The header's frame, constant pool, jump tables and call sites.
#include "mirparse/parser.h"

#include "mirparse/spellings.h"

#include <inttypes.h>
#include <stdlib.h>

static Field *header_field(const Parser *parser, const char *key) {
  return field_find(&parser->function->header, key);
}

static bool define_id(Parser *parser, Map *ids, const Field *entry, uint32_t index,
                      const char *what) {
  uint64_t id = field_number(entry, "id");
  MapValue *slot = map_slot_number(parser->scratch, ids, id);
  if (slot->number)
    return fail_at(parser, field_find(entry, "id")->offset, "redefinition of %s.%" PRIu64 "'", what,
                   id);
  slot->number = index + 1;
  return true;
}

static bool parse_block_field(Parser *parser, const Field *field, Block **block) {
  parser_start_on_field(parser, field);
  return token_block(parser, block) && accept(parser, TOKEN_BLOCK) &&
         (at_token(parser, TOKEN_END) ||
          fail(parser, "expected end of string after the machine basic block reference"));
}

// ---- Constants ----

// Equal constants become one entry, with the largest of their alignments.
bool parse_constants(Parser *parser) {
  Field *list = header_field(parser, "constants");
  Map by_value = {0};
  uint32_t count = 0;
  for (uint32_t i = 0; list && i < list->count; i++) {
    Field entry = list->items[i];
    const Field *value = field_find(&entry, "value");
    uint32_t offset = value ? value->offset : entry.offset;
    bool is_opaque = field_is_true(&entry, "isTargetSpecific");
    if (is_opaque && parser->options->as_llc)
      return fail_at(parser, offset, "Can't parse target-specific constant pool entries yet");
    IrConstant constant = {.text = field_text(&entry, "value")};
    if (!is_opaque)
      constant = ir_read_constant(parser->arena, parser->module, constant.text);
    if (constant.error)
      return fail_at(parser, offset + (value && value->is_quoted) + (uint32_t)constant.error_offset,
                     "%s", constant.error);
    MapValue *slot = map_slot(parser->scratch, &by_value, constant.text);
    if (!slot->number) {
      list->items[count] = entry;
      slot->number = ++count;
    }
    uint32_t index = (uint32_t)slot->number - 1;
    if (!define_id(parser, &parser->constant_ids, &entry, index, "constant pool item '%const"))
      return false;
    Field *kept = &list->items[index];
    uint64_t alignment = field_number(&entry, "alignment");
    alignment = alignment ? alignment : constant.type.preferred_alignment;
    alignment = MAX(alignment, field_number(kept, "alignment"));
    field_set(parser->arena, kept, field_of_number(parser->arena, "id", index));
    field_set(parser->arena, kept, field_scalar("value", constant.text));
    field_set(parser->arena, kept, field_of_number(parser->arena, "alignment", alignment));
  }
  if (list)
    list->count = count;
  return true;
}

// ---- The frame ----

static bool supports_stack(const Target *target, Str id) {
  return !id.size || !target_convention(target, CONVENTION_STACK_IDS) ||
         target_lists(target, CONVENTION_STACK_IDS, id);
}

static StackObject object_of(const Field *entry) {
  StackObject object = {.name = field_text(entry, "name"),
                        .offset = (int64_t)field_number(entry, "offset"),
                        .size = field_number(entry, "size"),
                        .alignment = MAX(field_number(entry, "alignment"), 1),
                        .is_immutable = field_is_true(entry, "isImmutable"),
                        .is_aliased = field_is_true(entry, "isAliased"),
                        .stack_id = field_text(entry, "stack-id"),
                        .entry = entry};
  for (size_t i = 0; i < COUNT_OF(STACK_KIND_WORDS); i++)
    if (str_is(field_text(entry, "type"), STACK_KIND_WORDS[i]))
      object.kind = (StackObjectKind)i;
  if (str_is(object.stack_id, "default"))
    object.stack_id = STR("");
  return object;
}

static bool is_alloca(Parser *parser, Str name) {
  const IrLocal *local = ir_local_named(parser_locals(parser), name);
  return local && local->definition && !strncmp(local->definition, "alloca", strlen("alloca"));
}

static bool parse_object(Parser *parser, Field *entry, bool is_fixed) {
  Function *function = parser->function;
  StackObject object = object_of(entry);
  if (object.name.size && !is_fixed && !is_alloca(parser, object.name))
    return fail_at(parser, field_find(entry, "name")->offset,
                   "alloca instruction named '%.*s' isn't defined in the function '%.*s'",
                   STR_ARG(object.name), STR_ARG(function->name));
  if (!supports_stack(parser->target, object.stack_id))
    return fail_at(parser, field_find(entry, "id")->offset, "StackID is not supported by target");
  if (!(is_fixed ? define_id(parser, &parser->fixed_stack_ids, entry, function->fixed_stack.count,
                             "fixed stack object '%fixed-stack")
                 : define_id(parser, &parser->stack_ids, entry, function->stack.count,
                             "stack object '%stack")))
    return false;
  if (field_text(entry, "callee-saved-register").size) {
    if (!parse_register_field(parser, field_find(entry, "callee-saved-register"), PHYSICAL_REGISTER,
                              &object.callee_saved))
      return false;
    vec_push(parser->arena, &function->saved_regs, object.callee_saved);
    function->callee_saved_info_valid = true;
  }
  if (!is_fixed && !object.size && object.kind == STACK_DEFAULT)
    object.kind = STACK_VARIABLE_SIZED;
  if (is_fixed)
    vec_push(parser->arena, &function->fixed_stack, object);
  else
    vec_push(parser->arena, &function->stack, object);
  return parse_debug_info_fields(parser, entry);
}

static bool parse_entry_value(Parser *parser, Field *entry) {
  const Field *field = field_find(entry, "entry-value-register");
  Reg reg;
  if (!parse_register_field(parser, field, PHYSICAL_REGISTER, &reg))
    return false;
  if (!reg)
    return fail_at(parser, field->offset, "Expected physical register for entry value field");
  return parse_debug_info_fields(parser, entry);
}

static int compare_texts(const void *a, const void *b) {
  return str_compare(((const Field *)a)->text, ((const Field *)b)->text);
}

static bool parse_point(Parser *parser, const Field *entry, bool is_save) {
  const Field *point = entry->kind == FIELD_SCALAR ? entry : field_find(entry, "point");
  Field *regs = field_find(entry, "registers");
  Block *block;
  Reg reg;
  if (!parse_block_field(parser, point, &block))
    return false;
  each_field (item, regs)
    if (!parse_register_field(parser, item, PHYSICAL_REGISTER, &reg))
      return false;
  if (regs && regs->count)
    qsort(regs->items, regs->count, sizeof *regs->items, compare_texts);
  *(is_save ? &block->save_point : &block->restore_point) = entry;
  return true;
}

static bool parse_points(Parser *parser, const Field *points, bool is_save) {
  if (points && points->text.size)
    return parse_point(parser, points, is_save);
  each_field (entry, points)
    if (!parse_point(parser, entry, is_save))
      return false;
  return true;
}

// Sets `*index` if the frame has that key.
static bool parse_object_field(Parser *parser, const Field *frame, const char *key, bool *is_set,
                               int32_t *index) {
  if (!(*is_set = field_text(frame, key).size))
    return true;
  parser_start_on_field(parser, field_find(frame, key));
  if (!at_token(parser, TOKEN_STACK_OBJECT))
    return fail(parser, "expected a stack object");
  return parse_stack_object(parser, index) &&
         (at_token(parser, TOKEN_END) ||
          fail(parser, "expected end of string after the stack object reference"));
}

bool parse_frame(Parser *parser) {
  Function *function = parser->function;
  const Field *frame = header_field(parser, "frameInfo");
  const Field *fixed = header_field(parser, "fixedStack"), *stack = header_field(parser, "stack");
  const Field *entry_values = header_field(parser, "entry_values");
  for (size_t i = 0; i < COUNT_OF(FRAME_FLAGS); i++)
    *flag_at(function, &FRAME_FLAGS[i]) = field_is_true(frame, FRAME_FLAGS[i].word);
  function->stack_size = field_number(frame, "stackSize");
  if (!parse_points(parser, field_find(frame, "savePoint"), true) ||
      !parse_points(parser, field_find(frame, "restorePoint"), false))
    return false;
  each_field (entry, fixed)
    if (!parse_object(parser, entry, true))
      return false;
  each_field (entry, entry_values)
    if (!parse_entry_value(parser, entry))
      return false;
  each_field (entry, stack)
    if (!parse_object(parser, entry, false))
      return false;
  return parse_object_field(parser, frame, "stackProtector", &function->has_stack_protector,
                            &function->stack_protector) &&
         parse_object_field(parser, frame, "functionContext", &function->has_function_context,
                            &function->function_context);
}

bool parse_jump_tables(Parser *parser) {
  const Field *entries = field_find(header_field(parser, "jumpTable"), "entries");
  each_field (entry, entries) {
    const Field *targets = field_find(entry, "blocks");
    Blocks blocks = {0};
    vec_resize(parser->arena, &blocks, targets ? targets->count : 0);
    each_field (target, targets)
      if (!parse_block_field(parser, target, &blocks.items[target - targets->items]))
        return false;
    if (!define_id(parser, &parser->jump_table_ids, entry, parser->function->jump_tables.count,
                   "jump table entry '%jump-table"))
      return false;
    vec_push(parser->arena, &parser->function->jump_tables, blocks);
  }
  return true;
}

// ---- Call sites ----

// The instructions of each block, listed when first needed.
typedef VEC(Instrs) InstrIndex;

// The extras of the call that an entry's `bb` and `offset` name, ready to be changed; or NULL.
static InstrExtra *find_call(Parser *parser, InstrIndex *index, const Field *entry,
                             const char *what) {
  Str name = parser->function->name;
  uint32_t number = (uint32_t)field_number(entry, "bb"),
           at = (uint32_t)field_number(entry, "offset");
  uint32_t place = parser->options->as_llc ? NO_OFFSET : entry->offset;
  if (number >= parser->blocks.count) {
    fail_at(parser, place, "%.*s instruction block out of range. Unable to reference bb:%u",
            STR_ARG(name), number);
    return NULL;
  }
  vec_resize(parser->scratch, index, parser->blocks.count);
  Instrs *instrs = &index->items[number];
  if (!instrs->count)
    each_instr (instr, parser->blocks.items[number].block)
      vec_push(parser->scratch, instrs, instr);
  if (at >= instrs->count) {
    fail_at(parser, place,
            "%.*s instruction offset out of range. Unable to reference instruction at bb: %u at "
            "offset:%u",
            STR_ARG(name), number, at);
    return NULL;
  }
  Instr *call = instrs->items[at];
  if (!instr_has_property(call, DESC_CALL)) {
    fail_at(parser, place,
            "%.*s %s should reference call instruction. Instruction at bb:%u at offset:%u is not a "
            "call instruction",
            STR_ARG(name), what, number, at);
    return NULL;
  }
  if (!call->extra)
    call->extra = arena_new(parser->arena, InstrExtra);
  return (InstrExtra *)call->extra;
}

static bool parse_called_global(Parser *parser, InstrIndex *index, const Field *entry) {
  InstrExtra *extra = find_call(parser, index, entry, "called global");
  if (!extra)
    return false;
  extra->called_global = entry;
  const Field *callee = field_find(entry, "callee");
  const IrModule *ir = &parser->module->ir;
  return !ir->indent || ir_find_global(ir, ir_quote(parser->scratch, callee->text)) ||
         fail_at(parser, callee->offset, "use of undefined global '%.*s'", STR_ARG(callee->text));
}

bool parse_call_sites(Parser *parser) {
  const Field *sites = header_field(parser, "callSites");
  const Field *globals = header_field(parser, "calledGlobals");
  InstrIndex index = {0};
  each_field (entry, sites) {
    InstrExtra *extra = find_call(parser, &index, entry, "call site info");
    if (!extra)
      return false;
    extra->call_site = entry;
    const Field *arguments = field_find(entry, "fwdArgRegs");
    each_field (argument, arguments)
      if (!parse_register_field(parser, field_find(argument, "reg"), PHYSICAL_REGISTER, &(Reg){0}))
        return false;
  }
  if (sites && sites->count && parser->options->as_llc && !parser->options->call_site_info)
    return fail_at(parser, NO_OFFSET, "call site info provided but not used");
  each_field (entry, globals)
    if (!parse_called_global(parser, &index, entry))
      return false;
  return true;
}

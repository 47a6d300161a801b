// A function's header: a copy of the tree that was read is brought up to date with the model and
// written by the schema. Only `registers`, which may be long, is written directly.
#include "mirparse/print.h"

#include "mirparse/spellings.h"
#include "mirparse/yaml_write.h"

enum { ROW_COLUMN = 4 }; // where the `{` of an entry of `registers` is

typedef VEC(Field) Fields;

typedef struct HeaderPrinter {
  YamlWriter writer;
  const Function *function;
  PrintStyle style;
  bool is_complete; // it states all that llc would, not only what was read
  Arena arena;
  Buf text; // a scalar being put together
} HeaderPrinter;

// ---- Building the tree ----

static Str take_text(HeaderPrinter *printer) {
  Str text = str_copy(&printer->arena, buf_view(&printer->text));
  printer->text.size = 0;
  return text;
}

static Str reg_text(HeaderPrinter *printer, Reg reg) {
  if (reg)
    mir_print_reg(&printer->text, printer->function, reg, printer->style);
  return take_text(printer);
}

static Str block_text(HeaderPrinter *printer, const Block *block) {
  print_block_reference(&printer->text, block, printer->style);
  return take_text(printer);
}

static Field copy_of(const Field *map) { return map ? *map : (Field){.kind = FIELD_MAP}; }

// A key that was not read is added only if it is needed.
static void update(HeaderPrinter *printer, Field *map, const char *key, Str text, bool is_needed) {
  const Field *old = field_find(map, key);
  if (old ? !str_equal(old->text, text) : is_needed)
    field_set(&printer->arena, map, field_scalar(key, text));
}

static void update_text(HeaderPrinter *printer, Field *map, const char *key, Str text) {
  update(printer, map, key, text, text.size);
}

static Str flag_text(bool flag) { return flag ? STR("true") : STR("false"); }

static void update_flag(HeaderPrinter *printer, Field *map, const char *key, bool flag) {
  update(printer, map, key, flag_text(flag), flag);
}

static void update_number(HeaderPrinter *printer, Field *map, const char *key, uint64_t number,
                          bool is_needed) {
  buf_u64(&printer->text, number);
  update(printer, map, key, take_text(printer), is_needed);
}

static void set_list(HeaderPrinter *printer, Field *map, const char *key, Fields items) {
  field_set(&printer->arena, map,
            (Field){str_from(key), .items = items.items, .count = items.count, .kind = FIELD_LIST});
}

static void update_list(HeaderPrinter *printer, Field *map, const char *key, Fields items) {
  const Field *old = field_find(map, key);
  if (items.count || (old && old->count))
    set_list(printer, map, key, items);
}

static void update_map(HeaderPrinter *printer, Field *map, const char *key, Field inner) {
  inner.key = str_from(key);
  if (inner.count)
    field_set(&printer->arena, map, inner);
}

// ---- Properties and physical registers ----

static void update_properties(HeaderPrinter *printer, Field *header) {
  const Function *function = printer->function;
  bool is_complete = printer->is_complete;
  update(printer, header, "name", function->name, true);
  if (is_complete && !field_number(header, "alignment"))
    update_number(printer, header, "alignment", 1, true);
  for (size_t i = 0; i < COUNT_OF(FUNCTION_FLAGS); i++)
    update_flag(printer, header, FUNCTION_FLAGS[i].word, *flag_at(function, &FUNCTION_FLAGS[i]));
  update(printer, header, "noPhis", flag_text(function->no_phis), is_complete);
  update(printer, header, "isSSA", flag_text(function->is_ssa), is_complete);
  update(printer, header, "noVRegs", flag_text(function->no_vregs), is_complete);
  update(printer, header, "hasFakeUses", flag_text(function->has_fake_uses), is_complete);
}

static void update_physical_registers(HeaderPrinter *printer, Field *header) {
  const Function *function = printer->function;
  const Field *read = field_find(header, "liveins");
  Fields live_ins = {0}, saved = {0};
  for (uint32_t i = 0; i < function->live_ins.count; i++) {
    Field entry = copy_of(read && i < read->count ? &read->items[i] : NULL);
    update(printer, &entry, "reg", reg_text(printer, function->live_ins.items[i].physical), true);
    update_text(printer, &entry, "virtual-reg",
                reg_text(printer, function->live_ins.items[i].virtual));
    vec_push(&printer->arena, &live_ins, entry);
  }
  update_list(printer, header, "liveins", live_ins);
  vec_each (reg, &function->callee_saved_regs)
    vec_push(&printer->arena, &saved, field_scalar("", reg_text(printer, *reg)));
  if (function->has_callee_saved_regs)
    set_list(printer, header, "calleeSavedRegisters", saved);
}

// ---- The frame ----

static Str node_text(HeaderPrinter *printer, Str node) {
  print_node(&printer->text, printer->function, node, printer->style);
  return take_text(printer);
}

static void update_debug_info(HeaderPrinter *printer, Field *entry) {
  for (size_t i = 0; i < COUNT_OF(DEBUG_INFO_KEYS); i++) {
    Str node = field_text(entry, DEBUG_INFO_KEYS[i]);
    if (node.size)
      update_text(printer, entry, DEBUG_INFO_KEYS[i], node_text(printer, node));
  }
}

// For a list of nodes, or of entries that name nodes.
static void update_nodes(HeaderPrinter *printer, Field *header, const char *key) {
  const Field *read = field_find(header, key);
  Fields items = {0};
  each_field (item, read) {
    Field copy = *item;
    copy.text = node_text(printer, copy.text);
    update_debug_info(printer, &copy);
    vec_push(&printer->arena, &items, copy);
  }
  update_list(printer, header, key, items);
}

static Field object_entry(HeaderPrinter *printer, const StackObject *object, uint32_t id) {
  Field entry = copy_of(object->entry);
  bool keeps_id = printer->style == PRINT_AS_SOURCE && object->entry;
  if (!keeps_id)
    update_number(printer, &entry, "id", id, true);
  update_text(printer, &entry, "name", object->name);
  update(printer, &entry, "type", str_from(STACK_KIND_WORDS[object->kind]), object->kind);
  buf_i64(&printer->text, object->offset);
  update(printer, &entry, "offset", take_text(printer), object->offset);
  update_number(printer, &entry, "size", object->size, object->kind != STACK_VARIABLE_SIZED);
  update_number(printer, &entry, "alignment", object->alignment,
                printer->is_complete || object->alignment > 1);
  update(printer, &entry, "stack-id", object->stack_id.size ? object->stack_id : STR("default"),
         object->stack_id.size);
  update_flag(printer, &entry, "isImmutable", object->is_immutable);
  update_flag(printer, &entry, "isAliased", object->is_aliased);
  update_text(printer, &entry, "callee-saved-register", reg_text(printer, object->callee_saved));
  update_debug_info(printer, &entry);
  return entry;
}

static void update_objects(HeaderPrinter *printer, Field *header) {
  const Function *function = printer->function;
  Fields fixed = {0}, stack = {0};
  for (uint32_t id = 0; id < function->fixed_stack.count; id++) {
    uint32_t index = printed_fixed_index(function, id, printer->style);
    vec_push(&printer->arena, &fixed,
             object_entry(printer, &function->fixed_stack.items[index], id));
  }
  for (uint32_t id = 0; id < function->stack.count; id++)
    vec_push(&printer->arena, &stack, object_entry(printer, &function->stack.items[id], id));
  update_list(printer, header, "fixedStack", fixed);
  update_list(printer, header, "stack", stack);
}

static void update_points(HeaderPrinter *printer, Field *frame, const char *key, bool is_save) {
  const Field *read = field_find(frame, key);
  if (!read)
    return;
  Fields points = {0};
  Str last = {0};
  each_block (block, printer->function) {
    const Field *point = is_save ? block->save_point : block->restore_point;
    if (!point)
      continue;
    Field entry = *point;
    update(printer, &entry, "point", last = block_text(printer, block), true);
    vec_push(&printer->arena, &points, entry);
  }
  if (read->kind == FIELD_SCALAR)
    update_text(printer, frame, key, last);
  else
    update_list(printer, frame, key, points);
}

static void update_slot(HeaderPrinter *printer, Field *frame, const char *key, bool is_set,
                        int32_t frame_index) {
  if (is_set)
    print_frame_index(&printer->text, printer->function, frame_index, printer->style);
  update_text(printer, frame, key, take_text(printer));
}

static uint64_t frame_alignment(const StackObject *object) {
  bool counts = !object->stack_id.size || str_starts_with(object->stack_id, "scalable");
  return counts ? object->alignment : 1;
}

static uint64_t largest_call_frame(const Function *function) {
  uint32_t setup = target_call_frame_setup(function->target);
  uint32_t destroy = target_call_frame_destroy(function->target);
  int64_t largest = 0;
  each_function_instr (instr, function)
    if ((instr->opcode == setup || instr->opcode == destroy) && instr->operand_count &&
        instr->operands[0].kind == OPERAND_IMMEDIATE)
      largest = MAX(largest, instr->operands[0].immediate);
  return (uint64_t)largest;
}

// What llc works out as it reads a frame.
static void complete_frame(HeaderPrinter *printer, Field *frame) {
  const Function *function = printer->function;
  uint64_t alignment = MAX(field_number(frame, "maxAlignment"), 1);
  vec_each (object, &function->stack)
    alignment = MAX(alignment, frame_alignment(object));
  vec_each (object, &function->fixed_stack)
    alignment = MAX(alignment, frame_alignment(object));
  update_number(printer, frame, "maxAlignment", alignment, true);
  bool knows_calls = field_find(frame, "maxCallFrameSize") &&
                     field_number(frame, "maxCallFrameSize") != UINT32_MAX;
  if (!knows_calls && function->offset_in_source &&
      target_convention(function->target, CONVENTION_COMPUTES_CALL_FRAME_SIZE))
    update_number(printer, frame, "maxCallFrameSize", largest_call_frame(function), true);
}

static void update_frame(HeaderPrinter *printer, Field *header) {
  const Function *function = printer->function;
  Field frame = copy_of(field_find(header, "frameInfo"));
  for (size_t i = 0; i < COUNT_OF(FRAME_FLAGS); i++)
    update_flag(printer, &frame, FRAME_FLAGS[i].word, *flag_at(function, &FRAME_FLAGS[i]));
  update_number(printer, &frame, "stackSize", function->stack_size, function->stack_size);
  update_slot(printer, &frame, "stackProtector", function->has_stack_protector,
              function->stack_protector);
  update_slot(printer, &frame, "functionContext", function->has_function_context,
              function->function_context);
  update_points(printer, &frame, "savePoint", true);
  update_points(printer, &frame, "restorePoint", false);
  if (printer->is_complete)
    complete_frame(printer, &frame);
  update_map(printer, header, "frameInfo", frame);
}

// ---- What refers to blocks and instructions ----

static void update_jump_tables(HeaderPrinter *printer, Field *header) {
  const Function *function = printer->function;
  Field tables = copy_of(field_find(header, "jumpTable"));
  Fields entries = {0};
  vec_each (table, &function->jump_tables) {
    Field entry = copy_of(NULL);
    Fields blocks = {0};
    vec_each (block, table)
      vec_push(&printer->arena, &blocks, field_scalar("", block_text(printer, *block)));
    update_number(printer, &entry, "id", entries.count, true);
    set_list(printer, &entry, "blocks", blocks);
    vec_push(&printer->arena, &entries, entry);
  }
  if (entries.count && !field_find(&tables, "kind"))
    update_text(printer, &tables, "kind", STR("block-address"));
  update_list(printer, &tables, "entries", entries);
  update_map(printer, header, "jumpTable", tables);
}

static void update_calls(HeaderPrinter *printer, Field *header, const char *key, bool is_site) {
  const Field *read = field_find(header, key);
  if (!read || !read->count)
    return;
  Fields entries = {0};
  uint32_t position = 0;
  each_block (block, printer->function) {
    uint32_t offset = 0;
    for (const Instr *instr = block->first; instr; instr = instr->next, offset++) {
      const InstrExtra *extra = instr->extra;
      const Field *call = !extra ? NULL : is_site ? extra->call_site : extra->called_global;
      if (!call || !instr_has_property(instr, DESC_CALL))
        continue;
      Field entry = *call;
      update_number(printer, &entry, "bb", position, true);
      update_number(printer, &entry, "offset", offset, true);
      vec_push(&printer->arena, &entries, entry);
    }
    position++;
  }
  update_list(printer, header, key, entries);
}

// ---- Virtual registers ----

// Which entries and keys `registers` has when they say nothing.
typedef struct RowChoice {
  bool all_rows, hints, flags;
} RowChoice;

// A header that was printed in full gets the keys that its version of llc prints.
static RowChoice choose_rows(const HeaderPrinter *printer) {
  const Field *read = &printer->function->header;
  KeyChoice choice = printer->writer.choice;
  bool was_full = choice == KEYS_AS_READ && field_find(read, "hasWinCFI");
  return (RowChoice){.all_rows = printer->style == PRINT_AS_LLC || field_find(read, "registers"),
                     .hints = choice == KEYS_ALL || was_full,
                     .flags = choice == KEYS_ALL || (was_full && field_find(read, "noVRegs"))};
}

static void write_vreg_flags(HeaderPrinter *printer, uint64_t flags) {
  const Target *target = printer->function->target;
  Buf *out = printer->writer.out;
  const char *before = "";
  buf_text(out, "flags: [ ");
  for (uint32_t i = 0; flags && i < target_value_count(target, TARGET_VREG_FLAG); i++) {
    TargetValue flag = target_value_at(target, TARGET_VREG_FLAG, i);
    if (flags & flag.value) {
      print_between(out, before, flag.name, "");
      before = ", ";
    }
  }
  buf_text(out, " ]");
}

static void write_row(HeaderPrinter *printer, Reg reg, uint64_t flags, RowChoice choice) {
  YamlWriter *writer = &printer->writer;
  const VReg *vreg = function_vreg(printer->function, reg);
  yaml_end_line(writer);
  print_number(writer->out,
               "  - { id: ", printed_reg_number(printer->function, reg, printer->style));
  print_between(writer->out, ", class: ", vreg_kind_name(printer->function, vreg), "");
  if (vreg->hint || choice.hints) {
    yaml_write_comma(writer, ROW_COLUMN);
    buf_text(writer->out, "preferred-register: '");
    if (vreg->hint)
      mir_print_reg(writer->out, printer->function, vreg->hint, printer->style);
    buf_char(writer->out, '\'');
  }
  if (flags || choice.flags) {
    yaml_write_comma(writer, ROW_COLUMN);
    write_vreg_flags(printer, flags);
  }
  buf_text(writer->out, " }");
}

// Whether the header names a register whose class the body does not give.
static bool names_unused_vreg(const Function *function) {
  vec_each (live_in, &function->live_ins) {
    const VReg *vreg = live_in->virtual ? function_vreg(function, live_in->virtual) : NULL;
    if (vreg && !vreg->defs && !vreg->uses)
      return true;
  }
  return false;
}

// False if there is no entry to write.
static bool write_registers(HeaderPrinter *printer) {
  const Function *function = printer->function;
  RowChoice choice = choose_rows(printer);
  choice.all_rows = choice.all_rows || names_unused_vreg(function);
  bool has_rows = false;
  for (uint32_t i = 0; i < function->vregs.count; i++) {
    const VReg *vreg = &function->vregs.items[i];
    const MapValue *flags =
        function->vreg_flags.count ? map_find_number(&function->vreg_flags, reg_virtual(i)) : NULL;
    if (vreg->name.size || !(choice.all_rows || vreg->hint || flags))
      continue;
    if (!has_rows)
      buf_text(printer->writer.out, "registers:");
    has_rows = true;
    write_row(printer, reg_virtual(i), flags ? flags->number : 0, choice);
  }
  if (has_rows)
    yaml_end_line(&printer->writer);
  return has_rows;
}

// ---- The whole ----

static void write_keys(HeaderPrinter *printer, const Field *header) {
  uint32_t matched = 0;
  for (const Key *key = FUNCTION_SCHEMA.inner; key->name.size; key++) {
    const Field *item = schema_find_item(key, header, matched);
    matched += item != NULL;
    if (!str_is(key->name, "body") && !(str_is(key->name, "registers") && write_registers(printer)))
      yaml_write_entry(&printer->writer, key, item);
  }
  if (matched == header->count)
    return;
  each_field (item, header)
    if (!schema_find_key(FUNCTION_SCHEMA.inner, item->key))
      yaml_write_entry(&printer->writer, NULL, item);
}

void print_header(Buf *out, const Function *function, const PrintOptions *options) {
  bool is_complete = options->style == PRINT_AS_LLC && !(function->dialect & DIALECT_HEADER);
  KeyChoice choice = options->simplify ? KEYS_NOT_DEFAULT : is_complete ? KEYS_ALL : KEYS_AS_READ;
  HeaderPrinter printer = {.writer = {out, function->target, choice, out->size},
                           .function = function,
                           .style = options->style,
                           .is_complete = is_complete};
  Field header = function->header;
  update_properties(&printer, &header);
  update_physical_registers(&printer, &header);
  update_frame(&printer, &header);
  update_objects(&printer, &header);
  update_nodes(&printer, &header, "entry_values");
  update_nodes(&printer, &header, "machineMetadataNodes");
  update_jump_tables(&printer, &header);
  update_calls(&printer, &header, "callSites", true);
  update_calls(&printer, &header, "calledGlobals", false);
  write_keys(&printer, &header);
  buf_free(&printer.text);
  arena_free(&printer.arena);
}

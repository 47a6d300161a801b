#include "prove/witness.h"

#include "combiner/builder.h"
#include "combiner/commit.h"
#include "language/builtin.h"
#include "mirparse/printer.h"
#include "semantics/opcodes/value_text.h"
#include "semantics/term/graph.h"
#include "targets/defaults.h"

typedef struct Case {
  Path *path;
  Model *model;
  Arena *arena;
  const char *triple;
  bool is_undef; // a new result is, so it is read twice
} Case;

static Int value_in(void *context, Term term) {
  Case *found = context;
  return model_value(&found->path->domain, found->model, term);
}

static void settle_term(Case *found, Term *term) {
  uint16_t tag = term->tag; // the format of a float constant
  *term = term_from_int(value_in(found, *term));
  term->tag = tag;
}

static Lane settled_lane(Case *found, Lane lane) {
  settle_term(found, &lane.bits);
  settle_term(found, &lane.poison);
  return lane;
}

static void settle_plan(Case *found) {
  vec_each (step, &found->path->plan.steps) {
    settle_term(found, &step->flags);
    vec_each (operand, &step->operands) {
      if (operand->slot == SLOT_SHUFFLE_MASK)
        for (uint32_t i = 0; i < operand->datum.list.count; i++)
          settle_term(found, &operand->datum.list.items[i].term);
      else if (operand->slot != SLOT_REGISTER)
        settle_term(found, &operand->datum.term);
    }
  }
}

// ---- Values ----

static void print_value(Case *found, Buf *out, Value value) {
  Value settled = value_new(&found->path->domain, value.type);
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    settled.lanes[i] = settled_lane(found, value.lanes[i]);
  value_print(out, settled);
}

// The values that a read of the input may see: see path_define_input.
static uint32_t members_of(Case *found, Reg input, Value *members) {
  Domain *d = &found->path->domain;
  Value value = path_value(found->path, input);
  uint32_t count = 0;
  for (bool has_more = true; has_more; count++) {
    members[count] = value_new(d, value.type);
    has_more = false;
    for (uint32_t i = 0; i < value_lane_count(value); i++) {
      Lane lane = value.lanes[i];
      for (uint32_t k = 0; k < count; k++)
        lane.bits = lane.bits.node->operands[2];
      has_more = term_as(lane.bits, TERM_ITE);
      if (has_more)
        lane.bits = lane.bits.node->operands[1];
      members[count].lanes[i] = settled_lane(found, lane);
    }
  }
  return count;
}

static void print_input(Case *found, Buf *out, Reg input) {
  Value members[MOST_REREADS + 1];
  uint32_t count = members_of(found, input, members);
  for (uint32_t i = 0; i < count; i++) {
    buf_text(out, i ? " or " : "");
    value_print(out, members[i]);
  }
  buf_text(out, count > 1 ? " at each read" : "");
}

static void print_given(Case *found, Buf *out) {
  Path *path = found->path;
  const Function *function = path->worklist.function;
  vec_each (input, &path->inputs) {
    buf_format(out, "%s:_(%s) is ", function_reg_name(function, found->arena, *input),
               type_text(found->arena, function_type(function, *input)));
    if (*input == path->undef_input)
      buf_text(out, "undef");
    else
      print_input(found, out, *input);
    buf_char(out, '\n');
  }
  vec_each (answer, &path->answers) {
    if (answer->expr->kind == KIND_TYPE)
      continue;
    Int value = value_in(found, answer->datum.term);
    buf_format(out, "%.*s is ", STR_ARG(answer->expr->text));
    if (answer->expr->kind == KIND_TRUTH)
      buf_format(out, "%s\n", int_is_zero(value) ? "false" : "true");
    else if (answer->expr->kind == KIND_NUMBER)
      buf_format(out, "%s\n", int_to_decimal(found->arena, value, true));
    else
      buf_format(out, "0x%s\n", int_to_hex(found->arena, value));
  }
  static const char *const unusual[] = {
      [TRAIT_BIG_ENDIAN] = "the target is big-endian\n",
      [TRAIT_SCALAR_TRUTH] = "a scalar comparison gives -1 for true\n",
      [TRAIT_VECTOR_TRUTH] = "a vector comparison gives 1 for true\n"};
  for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
    if (path->traits[trait] > 1)
      buf_text(out, unusual[trait]);
}

static void print_results(Case *found, Buf *out, const Claim *claim) {
  Domain *d = &found->path->domain;
  if (!int_is_zero(value_in(found, claim->after_undefined))) {
    buf_text(out, "the new code has undefined behaviour\n");
    return;
  }
  const LanePair *pair = claim->pairs.items;
  vec_each (reg, &found->path->claimed) {
    Value before = path_value(found->path, *reg), after = value_new(d, before.type);
    for (uint32_t i = 0; i < value_lane_count(after); i++)
      after.lanes[i] = pair++->after;
    buf_format(out, "%s was ",
               function_reg_name(found->path->worklist.function, found->arena, *reg));
    print_value(found, out, before);
    buf_text(out, " and becomes ");
    print_value(found, out, after);
    found->is_undef |= term_holds_undef(after.lanes->bits);
    buf_text(out, term_holds_undef(after.lanes->bits) ? " at one read, and other reads may differ\n"
                                                      : "\n");
  }
}

// ---- Functions ----

static void name_registers(Path *path) {
  const Form *form = path->pattern->form;
  Function *function = path->worklist.function;
  if (path->instance.memory)
    function_vreg(function, path->instance.memory)->name = STR("old-bytes");
  if (path->stored)
    function_vreg(function, path->stored)->name = STR("new-bytes");
  for (uint32_t i = 0; i < form->variables.count; i++) {
    const Variable *variable = &form->variables.items[i];
    if (variable->kind != KIND_VALUE || !variable->name.size ||
        path->pattern->class_of[i] == NO_VARIABLE)
      continue;
    Str name = str_drop(variable->name, 1);
    const Datum *datum = &path->matched[i];
    if (char_is_digit(*name.data))
      name = str_format(&function->arena, "v%.*s", STR_ARG(name));
    if (!variable->is_list)
      function_vreg(function, datum->value.reg)->name = name;
    for (uint32_t k = 0; variable->is_list && k < datum->list.count; k++)
      function_vreg(function, datum->list.items[k].value.reg)->name =
          str_format(&function->arena, "%.*s_%u", STR_ARG(name), k);
  }
}

static void add_access(Path *path, Instr *position, Opcode opcode, Operand value) {
  Function *function = path->worklist.function;
  const Instr *matched = path->instance.access;
  MemoryOperand memory = *matched->memory[0];
  memory.flags = opcode == G_STORE ? MEMORY_STORE : MEMORY_LOAD;
  memory.type = function_type(function, value.reg);
  Instr *instr = instr_new(function, opcode, NULL, 0);
  instr_add_operand(function, instr, value);
  instr_add_operand(function, instr, operand_use(instr_reg(matched, 1)));
  instr_add_memory(function, instr, arena_copy(&function->arena, &memory, sizeof memory));
  block_insert(function->first, position, instr);
}

// The bytes that the proof took as an input are stored first, and those that it claimed are loaded.
static void surround_access(Path *path) {
  add_access(path, path->instance.access, G_STORE, operand_use(path->instance.memory));
  if (path->stored)
    add_access(path, NULL, G_LOAD, operand_def(path->stored));
}

static void add_return(Path *path, unsigned reads) {
  Function *function = path->worklist.function;
  uint32_t opcode = G_TRAP;
  target_find_opcode(function->target, target_convention_names(function->target, CONVENTION_RETURN),
                     &opcode);
  Instr *instr = instr_new(function, opcode, NULL, 0);
  while (reads--)
    vec_each (reg, &path->claimed)
      instr_add_operand(function, instr,
                        (Operand){.kind = OPERAND_REG, .state = REG_IMPLICIT, .reg = *reg});
  block_insert(function->first, NULL, instr);
}

static Reg build_lane(Builder *builder, Destination to, Type type, Lane lane) {
  if (!term_is_true(lane.poison))
    return build_int(builder, to, term_int(lane.bits));
  Destination number = into_new(type_scalar(type.bits));
  Reg zero = build_i64(builder, number, 0), one = build_i64(builder, number, 1);
  if (!type_has_pointers(type))
    return build_binary(builder, G_SUB, to, zero, one, FLAG_NUW);
  return build_resize(builder, G_BITCAST, to,
                      build_binary(builder, G_SUB, number, zero, one, FLAG_NUW));
}

static Reg build_value(Builder *builder, Destination to, Value value, Arena *arena) {
  if (!type_is_vector(value.type))
    return build_lane(builder, to, value.type, *value.lanes);
  Type element = type_element(value.type);
  Reg *lanes = arena_array(arena, Reg, value_lane_count(value));
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    lanes[i] = build_lane(builder, into_new(element), element, value.lanes[i]);
  return build_from_regs(builder, G_BUILD_VECTOR, to, lanes, value_lane_count(value), 0);
}

// A select on undef chooses again at each read.
static Reg build_one_of(Builder *builder, Destination to, const Value *members, uint32_t count,
                        Arena *arena) {
  if (count == 1)
    return build_value(builder, to, *members, arena);
  Reg operands[] = {build_undef(builder, into_new(type_with_bits(members->type, 1))), 0, 0};
  operands[1] = build_value(builder, into_new(members->type), *members, arena);
  operands[2] = build_one_of(builder, into_new(members->type), members + 1, count - 1, arena);
  return build_from_regs(builder, G_SELECT, to, operands, COUNT_OF(operands), 0);
}

static bool asks_about_values(const Path *path) {
  return vec_any(answer, &path->answers, answer->expr->builtin->contract != CONTRACT_NOTHING);
}

// The inputs are constants, hidden from a combiner unless the rule needs to know about them.
static void define_inputs(Case *found, Function *function) {
  Worklist worklist;
  worklist_begin(&worklist, function, &(WorklistOptions){.without_cse = true});
  Builder builder = builder_before(&worklist, function->first->first, BUILD_PRIVATE);
  bool hides = !asks_about_values(found->path);
  vec_each (input, &found->path->inputs) {
    if (*input == found->path->undef_input) {
      build_undef(&builder, into_reg(*input));
      continue;
    }
    Value members[MOST_REREADS + 1];
    uint32_t count = members_of(found, *input, members);
    Destination to = hides ? into_new(members->type) : into_reg(*input);
    Reg whole = build_one_of(&builder, to, members, count, &worklist.scratch);
    if (hides)
      build_unary(&builder, G_CONSTANT_FOLD_BARRIER, into_reg(*input), whole, 0);
  }
  worklist_end(&worklist);
}

static bool is_unused(const Function *function, const Instr *instr) {
  for (uint32_t i = 0; i < instr_def_count(instr); i++)
    if (function_use_count(function, instr_reg(instr, i)))
      return false;
  return instr_def_count(instr);
}

static void erase_dead(Function *function) {
  for (Instr *instr = function->first->last, *previous; instr; instr = previous) {
    previous = instr->previous;
    if (is_unused(function, instr))
      instr_erase(instr);
  }
}

// Completes the function, and lists what stands between its inputs and its return.
static Str finish(Case *found, Function *function) {
  erase_dead(function);
  const Instr *first = function->first->first;
  define_inputs(found, function);
  Buf out = {0};
  for (const Instr *instr = first; instr->next; instr = instr->next) {
    mir_print_instr(&out, function, instr, PRINT_PLAIN);
    buf_char(&out, '\n');
  }
  return buf_finish(&out, found->arena);
}

// After the plan is committed, the return has what stands for each register that was claimed.
static Str list_replacements(Case *found) {
  const Function *function = found->path->worklist.function;
  Buf out = {0};
  for (uint32_t i = 0; i < found->path->claimed.count; i++) {
    Reg old = found->path->claimed.items[i], new = instr_reg(function->first->last, i);
    if (old != new)
      buf_format(&out, "%s%s by %s", out.size ? ", " : "",
                 function_reg_name(function, found->arena, old),
                 function_reg_name(function, found->arena, new));
  }
  return buf_finish(&out, found->arena);
}

static Str file_of(Case *found, Function *function, const Witness *witness, bool has_twin) {
  Buf out = {0};
  buf_format(&out, "# Rule %.*s: %s.\n", STR_ARG(function->name), witness->fault);
  for (Str rest = witness->values; rest.size;) {
    Str line = str_cut(&rest, '\n');
    buf_format(&out, "#   %.*s\n", STR_ARG(line));
  }
  if (has_twin)
    buf_format(&out, "# RUN: not mirlab equiv --triple %s %%s %%S/%.*s.wrong.mir\n", found->triple,
               STR_ARG(function->name));
  else
    buf_format(&out, "# RUN: mirlab verify --triple %s %%s\n", found->triple);
  mir_print_function(&out, function, &(PrintOptions){.simplify = true});
  return buf_finish(&out, found->arena);
}

Witness witness_make(Path *path, Model *model, const Claim *claim, const char *fault,
                     Arena *arena) {
  Case found = {path, model, arena,
                .triple = path->traits[TRAIT_BIG_ENDIAN] > 1 ? BIG_ENDIAN_TRIPLE : DEFAULT_TRIPLE};
  if (path->pattern->form->target_opcode && path->traits[TRAIT_BIG_ENDIAN] <= 1)
    found.triple = target_mode_name(path->pattern->target).data;
  Witness witness = {.fault = text_copy(arena, fault)};
  Function *function = path->worklist.function;
  Instr *root = instance_root(&path->instance);
  name_registers(path);
  Buf values = {0};
  print_given(&found, &values);
  if (claim)
    print_results(&found, &values, claim);
  witness.values = buf_finish(&values, arena);

  instance_settle(&path->instance, value_in, &found);
  if (path->instance.access)
    surround_access(path);
  if (!path->claimed.count)
    vec_push(path->domain.arena, &path->claimed, path->stored ? path->stored : instr_reg(root, 0));
  add_return(path, 1 + found.is_undef);
  Function *before = function_clone(function);
  witness.before = finish(&found, before);
  witness.file = file_of(&found, before, &witness, claim);
  function_free(before);
  if (claim) {
    settle_plan(&found);
    plan_commit(&path->worklist, &path->plan, root);
    witness.replacements = list_replacements(&found);
    Str after = finish(&found, function);
    witness.after = path->plan.steps.count ? after : (Str){0};
    witness.wrong_file = file_of(&found, function, &witness, false);
  }
  return witness;
}

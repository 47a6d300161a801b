// Register operands, and the parts of the header that describe registers.
#include "mirparse/parser.h"

static Reg new_vreg(Parser *parser) {
  vec_push(parser->scratch, &parser->is_declared_generic, false);
  return function_new_vreg(parser->function, NO_TYPE);
}

static ALWAYS_INLINE Reg numbered_vreg(Parser *parser, uint32_t number) {
  uint32_t *slot = number_slot(parser, &parser->vregs, number);
  if (!*slot) {
    Reg reg = new_vreg(parser);
    function_vreg(parser->function, reg)->number_in_source = number;
    *slot = reg_virtual_index(reg) + 1;
  }
  return reg_virtual(*slot - 1);
}

static Reg named_vreg(Parser *parser, Str name) {
  MapValue *slot = map_slot(parser->scratch, &parser->named_vregs, name);
  if (!slot->number) {
    slot->number = new_vreg(parser);
    function_vreg(parser->function, (Reg)slot->number)->name = name;
  }
  return (Reg)slot->number;
}

bool token_physical_register(Parser *parser, Reg *reg) {
  if (!at_token(parser, TOKEN_PHYSICAL_REG))
    return fail(parser, "expected a named register");
  return target_find_reg(parser->target, parser->token.name, reg) ||
         fail(parser, "unknown register name '%.*s'", STR_ARG(parser->token.name));
}

static ALWAYS_INLINE bool token_register(Parser *parser, Reg *reg) {
  uint32_t number;
  switch (parser->token.kind) {
  case TOKEN_NUMBERED_REG:
    if (!token_u32(parser, &number))
      return false;
    *reg = numbered_vreg(parser, number);
    return true;
  case TOKEN_NAMED_REG: *reg = named_vreg(parser, parser->token.name); return true;
  case TOKEN_PHYSICAL_REG: return token_physical_register(parser, reg);
  default: *reg = REG_NONE; return true;
  }
}

static bool at_virtual_register(const Parser *parser) {
  return at_token(parser, TOKEN_NUMBERED_REG) || at_token(parser, TOKEN_NAMED_REG);
}

static bool at_register(const Parser *parser) {
  return at_virtual_register(parser) || at_token(parser, TOKEN_PHYSICAL_REG) ||
         at_word(parser, "_");
}

// The REG_* bits that the current token spells, or 0.
static uint16_t state_at(const Parser *parser) {
  if (!at_token(parser, TOKEN_WORD) || !char_is_lower(parser->token.text.data[0]))
    return 0;
  return at_word(parser, "implicit")        ? REG_IMPLICIT
         : at_word(parser, "implicit-def")  ? REG_IMPLICIT | REG_DEF
         : at_word(parser, "killed")        ? REG_KILLED
         : at_word(parser, "renamable")     ? REG_RENAMABLE
         : at_word(parser, "dead")          ? REG_DEAD
         : at_word(parser, "undef")         ? REG_UNDEF
         : at_word(parser, "def")           ? REG_DEF
         : at_word(parser, "internal")      ? REG_INTERNAL
         : at_word(parser, "early-clobber") ? REG_EARLY_CLOBBER
         : at_word(parser, "debug-use")     ? REG_DEBUG
                                            : 0;
}

bool at_register_operand(const Parser *parser) { return at_register(parser) || state_at(parser); }

static bool parse_subreg(Parser *parser, Operand *operand) {
  if (at_token(parser, TOKEN_WORD))
    operand->subreg = target_find_subreg(parser->target, parser->token.text);
  if (!operand->subreg && !at_identifier(parser))
    return fail(parser, "expected a subregister index after '.'");
  if (!operand->subreg)
    return fail(parser, "use of unknown subregister index '%.*s'", STR_ARG(parser->token.text));
  advance(parser);
  return reg_is_virtual(operand->reg) ||
         fail(parser, "subregister index expects a virtual register");
}

// A class, or else a bank, or with neither `_`.
typedef struct RegisterKind {
  RegClass reg_class;
  RegBank bank;
} RegisterKind;

static bool find_kind(const Target *target, Str name, RegisterKind *kind) {
  *kind = (RegisterKind){REG_CLASS_NONE, REG_BANK_NONE};
  if (str_is(name, "_") || (kind->reg_class = target_find_class(target, name)) != REG_CLASS_NONE)
    return true;
  return (kind->bank = target_find_bank(target, name)) != REG_BANK_NONE;
}

static bool *declared_generic(const Parser *parser, Reg reg) {
  return &parser->is_declared_generic.items[reg_virtual_index(reg)];
}

static void set_kind(Parser *parser, Reg reg, RegisterKind kind) {
  VReg *vreg = function_vreg(parser->function, reg);
  vreg->reg_class = kind.reg_class;
  vreg->bank = kind.bank;
  *declared_generic(parser, reg) = kind.reg_class == REG_CLASS_NONE;
}

static bool parse_class_or_bank(Parser *parser, Reg reg) {
  RegisterKind kind;
  if (!at_token(parser, TOKEN_WORD) || !find_kind(parser->target, parser->token.text, &kind))
    return fail(parser, "expected '_', register class, or register bank name");
  const VReg *vreg = function_vreg(parser->function, reg);
  bool is_class = kind.reg_class != REG_CLASS_NONE;
  if (*declared_generic(parser, reg)) {
    if (is_class)
      return fail(parser, "register class specification on generic register");
    if (kind.bank != vreg->bank)
      return fail(parser, "conflicting generic register banks");
  } else if (vreg->reg_class != REG_CLASS_NONE) {
    if (!is_class)
      return fail(parser, "register bank specification on normal register");
    if (kind.reg_class != vreg->reg_class)
      return fail(parser, "conflicting register classes, previously: %s",
                  target_class_llvm_name(parser->target, vreg->reg_class).data);
  }
  set_kind(parser, reg, kind);
  advance(parser);
  return true;
}

static ALWAYS_INLINE bool set_type(Parser *parser, Reg reg, Type type) {
  if (!expect(parser, ')'))
    return false;
  if (!reg_is_virtual(reg))
    return fail(parser, "unexpected type on physical register");
  Type *known = &function_vreg(parser->function, reg)->type;
  if (type_is_valid(*known) && !type_equal(*known, type))
    return fail(parser, "inconsistent type for generic virtual register");
  if (!type_is_valid(*known) || known->kind == TYPE_SCALAR)
    *known = type;
  return true;
}

// After the parenthesis of a use: 'tied-def' N ')' | type ')'
static bool parse_use_suffix(Parser *parser, Reg reg) {
  WrittenTie tie = {.use = parser->operands.count};
  Type type;
  if (accept_word(parser, "tied-def") && at_token(parser, TOKEN_INTEGER) &&
      token_u32(parser, &tie.def) && accept(parser, TOKEN_INTEGER) && accept(parser, ')')) {
    vec_push(parser->scratch, &parser->ties, tie);
    return true;
  }
  if (!parse_type(parser, &type))
    return fail(parser, "expected tied-def or low-level type after '('");
  return set_type(parser, reg, type);
}

// llc prints `%q:_(s32), %r:_ = G_UDIVREM`, though it cannot read that back.
static bool take_type_of_previous_def(Parser *parser, Reg reg) {
  const Operand *previous = parser->operands.count ? &vec_last(&parser->operands) : NULL;
  Type type = previous && operand_is_def(previous) && !parser->options->as_llc
                  ? function_type(parser->function, previous->reg)
                  : NO_TYPE;
  if (!type_is_valid(type))
    return fail(parser, "generic virtual registers must have a type");
  function_vreg(parser->function, reg)->type = type;
  return true;
}

static bool parse_def_suffix(Parser *parser, Reg reg) {
  Type type;
  if (!accept(parser, '('))
    return !reg_is_virtual(reg) || !*declared_generic(parser, reg) ||
           take_type_of_previous_def(parser, reg);
  if (!reg_is_virtual(reg))
    return fail(parser, "unexpected type on physical register");
  return parse_type(parser, &type) && set_type(parser, reg, type);
}

// operand ::= flag* register ('.' subreg)? (':' class)? ('(' suffix)?
bool parse_register_operand(Parser *parser, bool is_def, Operand *operand) {
  operand->kind = OPERAND_REG;
  operand->state = is_def ? REG_DEF : 0;
  for (uint16_t bits; (bits = state_at(parser)); advance(parser)) {
    if ((operand->state & bits) == bits)
      return fail(parser, "duplicate '%.*s' register flag", STR_ARG(parser->token.text));
    operand->state |= bits;
  }
  if (!at_register(parser))
    return fail(parser, "expected a register after register flags");
  if (!token_register(parser, &operand->reg))
    return false;
  advance(parser);
  if (accept(parser, '.') && !parse_subreg(parser, operand))
    return false;
  if (at_token(parser, ':') && !reg_is_virtual(operand->reg))
    return fail(parser, "register class specification expects a virtual register");
  if (accept(parser, ':') && !parse_class_or_bank(parser, operand->reg))
    return false;
  if (operand_is_def(operand))
    return parse_def_suffix(parser, operand->reg) &&
           (!(operand->state & REG_KILLED) || fail(parser, "cannot have a killed def operand"));
  return (!accept(parser, '(') || parse_use_suffix(parser, operand->reg)) &&
         (!(operand->state & REG_DEAD) || fail(parser, "cannot have a dead use operand"));
}

// ---- The header ----

bool parse_register_field(Parser *parser, const Field *field, RegisterKinds kinds, Reg *reg) {
  parser_start_on_field(parser, field);
  bool is_physical = at_token(parser, TOKEN_PHYSICAL_REG);
  if (kinds == PHYSICAL_REGISTER && !is_physical)
    return fail(parser, "expected a named register");
  if (kinds == VIRTUAL_REGISTER && !at_virtual_register(parser))
    return fail(parser, "expected a virtual register");
  if (!is_physical && !at_virtual_register(parser))
    return fail(parser, "expected either a named or virtual register");
  if (!token_register(parser, reg))
    return false;
  advance(parser);
  return at_token(parser, TOKEN_END) ||
         fail(parser, "expected end of string after the register reference");
}

// An entry of `registers`, but for its id.
typedef struct RegisterEntry {
  bool is_resolved;
  RegisterKind kind;
  const Field *hint;
  uint32_t flags;
} RegisterEntry;

static bool resolve_entry(Parser *parser, const Field *field, RegisterEntry *entry) {
  const Field *kind = field_find(field, "class"), *flags = field_find(field, "flags");
  if (!find_kind(parser->target, kind->text, &entry->kind))
    return fail_at(parser, kind->offset, "use of undefined register class or register bank '%.*s'",
                   STR_ARG(kind->text));
  if (field_text(field, "preferred-register").size) {
    entry->hint = field_find(field, "preferred-register");
    if (entry->kind.reg_class == REG_CLASS_NONE)
      return fail_at(parser, kind->offset, "preferred register can only be set for normal vregs");
  }
  each_field (flag, flags) {
    uint32_t value;
    if (!target_find_value(parser->target, TARGET_VREG_FLAG, flag->text, &value))
      return fail_at(parser, flag->offset, "use of undefined register flag '%.*s'",
                     STR_ARG(flag->text));
    entry->flags |= value;
  }
  return entry->is_resolved = true;
}

static bool declare_register(Parser *parser, RegisterRow row, const Field *list,
                             RegisterEntry *entries) {
  Function *function = parser->function;
  Reg reg = numbered_vreg(parser, row.id), hint = REG_NONE;
  if (*declared_generic(parser, reg) || function_vreg(function, reg)->reg_class != REG_CLASS_NONE)
    return fail_at(parser, row.id_offset, "redefinition of virtual register '%%%u'", row.id);
  RegisterEntry *entry = &entries[row.model];
  if (!entry->is_resolved && !resolve_entry(parser, &list->items[row.model], entry))
    return false;
  if (entry->hint && !parse_register_field(parser, entry->hint, ANY_REGISTER, &hint))
    return false;
  set_kind(parser, reg, entry->kind);
  function_vreg(function, reg)->hint = hint;
  if (entry->flags)
    map_slot_number(parser->arena, &function->vreg_flags, reg)->number = entry->flags;
  return true;
}

static bool declare_registers(Parser *parser, const YamlDocument *document) {
  Field *list = field_find(&parser->function->header, "registers");
  if (!list)
    return true;
  uint32_t count = document->rows.count ? document->rows.count : list->count;
  RegisterEntry *entries = arena_array(parser->scratch, RegisterEntry, list->count);
  // With room for the registers that a pass will add.
  vec_reserve(parser->arena, &parser->function->vregs, count + count / 4);
  for (uint32_t i = 0; i < count; i++) {
    RegisterRow row = {.model = i};
    if (document->rows.count) {
      row = document->rows.items[i];
    } else {
      row.id = (uint32_t)field_number(&list->items[i], "id");
      row.id_offset = field_find(&list->items[i], "id")->offset;
    }
    if (row.model >= list->count)
      return fail_at(parser, row.id_offset, "malformed entry of 'registers'");
    if (!declare_register(parser, row, list, entries))
      return false;
  }
  list->count = 0;
  return true;
}

bool parse_register_info(Parser *parser, const YamlDocument *document) {
  Function *function = parser->function;
  if (!declare_registers(parser, document))
    return false;
  const Field *live_ins = field_find(&function->header, "liveins");
  each_field (entry, live_ins) {
    FunctionLiveIn live_in = {0};
    if (!parse_register_field(parser, field_find(entry, "reg"), PHYSICAL_REGISTER,
                              &live_in.physical))
      return false;
    if (field_text(entry, "virtual-reg").size &&
        !parse_register_field(parser, field_find(entry, "virtual-reg"), VIRTUAL_REGISTER,
                              &live_in.virtual))
      return false;
    vec_push(parser->arena, &function->live_ins, live_in);
  }
  const Field *saved = field_find(&function->header, "calleeSavedRegisters");
  function->has_callee_saved_regs = saved;
  each_field (entry, saved) {
    Reg reg;
    if (!parse_register_field(parser, entry, PHYSICAL_REGISTER, &reg))
      return false;
    vec_push(parser->arena, &function->callee_saved_regs, reg);
  }
  return true;
}

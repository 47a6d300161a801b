// References from a body or a header to blocks, stack objects and the embedded IR.
#include "mirparse/parser.h"

bool token_block(Parser *parser, Block **block) {
  uint32_t number;
  if (!at_token(parser, TOKEN_BLOCK))
    return fail(parser, "expected a machine basic block reference");
  if (!token_u32(parser, &number))
    return false;
  uint32_t slot = *number_slot(parser, &parser->block_numbers, number);
  if (!slot)
    return fail(parser, "use of undefined machine basic block #%u", number);
  *block = parser->blocks.items[slot - 1].block;
  return !parser->token.name.size || str_equal(token_name(parser), (*block)->name) ||
         fail(parser, "the name of machine basic block #%u isn't '%.*s'", number,
              STR_ARG(parser->token.name));
}

bool parse_stack_object(Parser *parser, int32_t *frame_index) {
  bool is_fixed = at_token(parser, TOKEN_FIXED_STACK_OBJECT);
  uint32_t id;
  if (!token_u32(parser, &id))
    return false;
  const MapValue *slot =
      map_find_number(is_fixed ? &parser->fixed_stack_ids : &parser->stack_ids, id);
  if (!slot)
    return fail(parser, "use of undefined %s.%u'",
                is_fixed ? "fixed stack object '%fixed-stack" : "stack object '%stack", id);
  *frame_index = is_fixed ? -(int32_t)slot->number : (int32_t)slot->number - 1;
  Str name = function_stack_object(parser->function, *frame_index)->name;
  Str written = is_fixed ? STR("") : parser->token.name;
  // llc prints a name as it is, even one that is not a word.
  bool has_name = written.size || (!is_fixed && str_ends_with(parser->token.text, "."));
  if (has_name && name.size > written.size &&
      str_equal(str_take(str_between(written.data, parser->end), name.size), name)) {
    parser_resume(parser, written.data + name.size);
    return true;
  }
  if (written.size && !str_equal(token_name(parser), name))
    return fail(parser, "the name of the stack object '%%stack.%u' isn't '%.*s'", id,
                STR_ARG(written));
  advance(parser);
  return true;
}

bool token_global(Parser *parser, Str *name, const IrGlobal **global) {
  const IrModule *ir = &parser->module->ir;
  const Token *token = &parser->token;
  uint32_t slot;
  *global = NULL;
  *name = token->is_numbered ? token->name : ir_quote(parser->arena, token_name(parser));
  if (token->is_numbered && !token_u32(parser, &slot))
    return false;
  if (!ir->indent && !token->is_numbered) {
    vec_push(parser->scratch, parser->global_uses, (GlobalUse){*name, token_offset(parser)});
    return true;
  }
  *global = ir_find_global(ir, *name);
  return *global || fail(parser, "use of undefined global value '%.*s'", STR_ARG(token->text));
}

const IrLocals *parser_locals_of(Parser *parser, const IrGlobal *function) {
  MapValue *slot = map_slot_number(parser->scratch, &parser->locals, (uintptr_t)function);
  if (!slot->constant) {
    IrLocals locals = ir_scan_locals(parser->scratch, function);
    slot->constant = arena_copy(parser->scratch, &locals, sizeof locals);
  }
  return slot->constant;
}

static IrLocal *find_local(Parser *parser, const IrLocals *locals) {
  if (parser->token.is_numbered)
    return parser->token.overflows ? NULL : ir_local_in_slot(locals, parser->token.number);
  return ir_local_named(locals, token_name(parser));
}

// The token as LLVM prints it.
static Str local_reference(Parser *parser) {
  const Token *token = &parser->token;
  Str name = token->is_numbered ? token->name : ir_quote(parser->arena, token_name(parser));
  if (str_equal(name, token->name))
    return token->text;
  Str prefix = str_between(token->text.data, token->name.data);
  return str_format(parser->arena, "%.*s%.*s", STR_ARG(prefix), STR_ARG(name));
}

bool token_ir_block(Parser *parser, const IrLocals *locals, Str *name, Str *reference) {
  const IrLocal *local = find_local(parser, locals);
  if (!local || local->definition)
    return fail(parser, "use of undefined IR block '%.*s'", STR_ARG(parser->token.text));
  *name = local->name.size ? token_name(parser) : STR("");
  *reference = local_reference(parser);
  return true;
}

static bool token_ir_constant(Parser *parser, Str *text, IrType *type) {
  Str written = parser->token.name;
  IrConstant constant = ir_read_constant(parser->arena, parser->module, written);
  if (constant.error)
    return fail_at(parser, token_offset(parser) + (uint32_t)constant.error_offset, "%s",
                   constant.error);
  *type = constant.type;
  Str value = constant.text;
  IrType ignored;
  ir_take_type(&parser->module->ir, STR(""), &value, &ignored);
  value = str_trim(value);
  *text =
      str_starts_with(value, "@") ? value : str_format(parser->arena, "`%s`", constant.text.data);
  return true;
}

bool token_ir_pointer(Parser *parser, Str *text, uint32_t *address_space) {
  IrType type = {.is_pointer = true};
  if (at_token(parser, TOKEN_IR_VALUE)) {
    const IrLocals *locals = parser_locals(parser);
    IrLocal *local = find_local(parser, locals);
    if (!local)
      return fail(parser, "use of undefined IR value '%.*s'", STR_ARG(parser->token.text));
    ir_local_find_type(locals, local);
    type = (IrType){.is_pointer = local->is_pointer, .address_space = local->address_space};
    *text = local_reference(parser);
  } else if (at_token(parser, TOKEN_GLOBAL)) {
    const IrGlobal *global;
    if (!token_global(parser, text, &global))
      return false;
    type.address_space = global ? global->address_space : 0;
    *text = str_format(parser->arena, "@%.*s", STR_ARG(*text));
  } else if (!at_token(parser, TOKEN_IR_CONSTANT)) {
    return fail(parser, "expected an IR value reference");
  } else if (!token_ir_constant(parser, text, &type)) {
    return false;
  }
  *address_space = type.address_space;
  return type.is_pointer || fail(parser, "expected a pointer IR value");
}

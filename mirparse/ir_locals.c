// The names and slots of one IR function, found a line at a time.
#include "mirparse/ir_scan.h"

#include "mirparse/documents.h"

typedef struct LocalScanner {
  Arena *arena;
  IrLocals locals;
  bool needs_block; // the next instruction starts a block, with or without a label
} LocalScanner;

static void add_local(LocalScanner *scanner, Str name, IrLocal local) {
  IrLocals *locals = &scanner->locals;
  if (!name.size || char_is_digit(name.data[0])) {
    vec_push(scanner->arena, &locals->slots, local);
    return;
  }
  local.name = ir_unquote(scanner->arena, name);
  map_slot(scanner->arena, &locals->by_name, local.name)->number = locals->named.count;
  vec_push(scanner->arena, &locals->named, local);
}

static bool skip_type(Str *text, IrType *type) {
  return ir_take_type(&(IrModule){0}, STR(""), text, type);
}

static void scan_arguments(LocalScanner *scanner, Str text) {
  IrType type;
  for (const char *start; start = text.data, skip_type(&text, &type);) {
    Str name = {0};
    for (Str token; (token = ir_next(&text)).size && !str_is(token, ",");) {
      if (token.data[0] == '%')
        name = str_drop(token, 1);
      if (str_is(token, "("))
        ir_take_bracketed(&text);
    }
    add_local(scanner, name, (IrLocal){.definition = start, .is_argument = true});
  }
}

// The first type after flags and attributes.
static bool find_type(Str *text, IrType *type) {
  while (!skip_type(text, type)) {
    Str token = ir_next(text);
    if (!token.size)
      return false;
    if (str_is(token, "("))
      ir_take_bracketed(text);
  }
  return true;
}

static bool is_call(Str opcode) {
  return str_is_among(opcode, "call tail musttail notail invoke callbr");
}

static bool ends_block(Str opcode) {
  return str_is_among(opcode, "br ret switch unreachable invoke callbr indirectbr resume "
                              "cleanupret catchret catchswitch");
}

static bool has_result(Str opcode, Str operands) {
  IrType type;
  if (is_call(opcode))
    return find_type(&operands, &type) && !type.is_void;
  return str_is_among(
      opcode,
      "alloca load getelementptr cmpxchg atomicrmw add sub mul udiv sdiv urem srem shl lshr "
      "ashr and or xor fneg fadd fsub fmul fdiv frem trunc zext sext fptrunc fpext fptoui "
      "fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast addrspacecast icmp fcmp phi "
      "select freeze va_arg landingpad catchpad cleanuppad catchswitch extractelement "
      "insertelement shufflevector extractvalue insertvalue");
}

static void open_block(LocalScanner *scanner, Str label) {
  add_local(scanner, label, (IrLocal){0});
  scanner->needs_block = false;
}

static void scan_line(LocalScanner *scanner, Str line) {
  Str first = ir_next(&line);
  for (; line.size && line.data[0] == ':'; first = ir_next(&line)) {
    open_block(scanner, first);
    line = str_drop(line, 1);
  }
  if (!first.size)
    return;
  bool is_assigned = first.data[0] == '%' && (str_consume(&line, " =") || ir_accept(&line, "="));
  const char *definition = is_assigned ? skip_blanks(line.data) : first.data;
  // Of the terminators only invoke, callbr and catchswitch have a result.
  bool may_end = !is_assigned || str_starts_with(str_between(definition, str_end(line)), "ca") ||
                 str_starts_with(str_between(definition, str_end(line)), "inv");
  Str opcode = is_assigned && may_end ? ir_next(&line) : first;
  bool is_store = str_is(opcode, "store"), is_last = may_end && !is_store && ends_block(opcode);
  bool is_value =
      is_assigned || (!is_store && (!is_last || is_call(opcode)) && has_result(opcode, line));
  // Any other line continues an instruction, or is a debug record.
  if (scanner->needs_block &&
      (is_value || is_last || is_store || is_call(opcode) || str_is(opcode, "fence")))
    open_block(scanner, STR(""));
  if (is_value)
    add_local(scanner, is_assigned ? str_drop(first, 1) : STR(""),
              (IrLocal){.definition = definition});
  scanner->needs_block |= is_last;
}

IrLocals ir_scan_locals(Arena *arena, const IrGlobal *function) {
  LocalScanner scanner = {arena, {.function = function}, true};
  if (!function) {
    open_block(&scanner, STR("entry"));
    return scanner.locals;
  }
  scan_arguments(&scanner, function->parameters);
  const char *end = str_end(function->body);
  for (const char *at = function->body.data, *next; at != end; at = next) {
    next = next_line(at, end);
    scan_line(&scanner, str_between(at, next));
  }
  return scanner.locals;
}

IrLocal *ir_local_named(const IrLocals *locals, Str name) {
  const MapValue *index = map_find(&locals->by_name, name);
  return index ? &locals->named.items[index->number] : NULL;
}

IrLocal *ir_local_in_slot(const IrLocals *locals, uint64_t slot) {
  return slot < locals->slots.count ? &locals->slots.items[slot] : NULL;
}

static void skip_past(Str *text, const char *stop) {
  for (Str token; (token = ir_next(text)).size && !str_is(token, stop);)
    if (strchr("([{<", token.data[0]))
      ir_take_bracketed(text);
}

static IrType result_type(Str text) {
  IrType type = {0};
  Str opcode = ir_next(&text);
  if (str_is_among(opcode, "getelementptr select atomicrmw va_arg")) {
    skip_past(&text, ",");
  } else if (str_is_among(opcode, "bitcast inttoptr addrspacecast")) {
    skip_past(&text, "to");
  } else if (str_is_among(opcode, "alloca extractvalue extractelement")) {
    // The last two are taken to give the first pointer that their operand holds.
    type.is_pointer = true;
    if (str_is(opcode, "alloca"))
      find_type(&text, &(IrType){0});
    text = str_cut(&text, '\n');
    while (!ir_take_address_space(&text, &type.address_space) && ir_next(&text).size) {
    }
    return type;
  } else if (!str_is_among(opcode, "load phi freeze") && !is_call(opcode)) {
    return type;
  }
  find_type(&text, &type);
  return type;
}

void ir_local_find_type(const IrLocals *locals, IrLocal *local) {
  if (local->has_type || !local->definition)
    return;
  Str text = str_between(local->definition, str_end(locals->function->body));
  IrType type = {0};
  if (local->is_argument)
    skip_type(&text, &type);
  else
    type = result_type(text);
  local->has_type = true;
  local->is_pointer = type.is_pointer;
  local->address_space = type.address_space;
}

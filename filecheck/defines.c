#include "filecheck/defines.h"

#include "filecheck/numeric_parse.h"

static bool define_number(Session *session, Text *source, Str definition) {
  NumericBlock block;
  if (!numeric_parse_block(session, source, definition, 0, false, &block))
    return false;
  if (!block.defined || !block.expression.terms.count)
    return message_spaced_error(&session->printer, source, str_end(definition),
                                "missing operand in expression");
  session->scratch.size = 0;
  if (!numeric_evaluate(&session->calculator, &session->variables, &block.expression, true,
                        &session->scratch)) {
    vec_each (name, &session->calculator.faults) {
      buf_format(&session->printer.out, "%s%.*s\n",
                 name->size ? "undefined variable: " : "overflow error", STR_ARG(*name));
    }
    return false;
  }
  block.defined->declared_as_number = true;
  variable_bind(&session->variables, &block.defined->number,
                str_copy(&session->arena, buf_view(&session->scratch)));
  return true;
}

static bool define_string(Session *session, Text *source, Str definition) {
  Printer *printer = &session->printer;
  Str value = definition, written = str_cut(&value, '='), rest = written;
  NameResult parsed = variable_parse_name(&rest);
  if (parsed.error)
    return message_spaced_error(printer, source, parsed.name.data, "%s", parsed.error);
  if (written.data[0] == '@' || rest.size)
    return message_spaced_error(printer, source, written.data,
                                "invalid name in string variable definition '%.*s'",
                                STR_ARG(written));
  Variable *variable = variable_named(&session->variables, written);
  if (variable->declared_as_number)
    return message_spaced_error(printer, source, written.data,
                                "numeric variable with name '%.*s' already exists",
                                STR_ARG(written));
  if (!variable->declared_as_string) // the first definition stands
    variable_bind(&session->variables, &variable->string, str_drop(definition, written.size + 1));
  variable->declared_as_string = true;
  return true;
}

// Writes the line that messages show for the definition. Returns where the part to parse is.
static Span list_definition(Buf *listing, uint32_t number, Str definition) {
  buf_format(listing, "Global define #%u: ", number);
  Span span = {listing->size, listing->size + definition.size};
  buf_str(listing, definition);
  if (str_consume(&definition, "#")) {
    buf_text(listing, " (parsed as: [[#");
    span = (Span){listing->size, listing->size + definition.size};
    buf_str(listing, str_cut(&definition, '='));
    buf_char(listing, ':');
    buf_str(listing, definition);
    buf_text(listing, "]])");
  }
  buf_char(listing, '\n');
  return span;
}

bool defines_apply(Session *session) {
  const FileCheckList *defines = &session->options.defines;
  if (!defines->count)
    return true;
  Buf listing = {0};
  Span *spans = arena_array(&session->arena, Span, defines->count);
  for (uint32_t i = 0; i < defines->count; i++)
    spans[i] = list_definition(&listing, i + 1, defines->items[i]);
  Text source = {"Global defines", .content = buf_finish(&listing, &session->arena)};
  bool valid = true;
  for (uint32_t i = 0; i < defines->count; i++) {
    Str definition = span_text(source.content, spans[i]);
    valid &= str_starts_with(defines->items[i], "#") ? define_number(session, &source, definition)
                                                     : define_string(session, &source, definition);
  }
  return valid;
}

#include "mir/type.h"

static const char *const KIND_PREFIXES[] = {
    [TYPE_NONE] = "",     [TYPE_SCALAR] = "s",  [TYPE_INTEGER] = "i", [TYPE_FLOAT] = "f",
    [TYPE_BFLOAT] = "bf", [TYPE_POINTER] = "p", [TYPE_TOKEN] = "s",
};

void type_print(Buf *out, Type type) {
  if (!type_is_valid(type)) {
    buf_text(out, "LLT_invalid");
    return;
  }
  if (type.lanes) {
    buf_text(out, type.scalable ? "<vscale x " : "<");
    buf_u64(out, type.lanes);
    buf_text(out, " x ");
  }
  for (const char *prefix = KIND_PREFIXES[type.kind]; *prefix; prefix++)
    buf_char(out, *prefix);
  buf_u64(out, type_has_pointers(type) ? (uint32_t)type.address_space : (uint32_t)type.bits);
  if (type.lanes)
    buf_char(out, '>');
}

const char *type_text(Arena *arena, Type type) {
  Buf text = {0};
  type_print(&text, type);
  return buf_finish(&text, arena).data;
}

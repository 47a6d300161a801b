// Folds constant offsets into the address of a global.
#include "combiner/native/support.h"
#include "mir/module.h"

// The largest offset that the relocations of every object format can hold.
enum { MOST_OFFSET = (1 << 20) - 1 };

enum {
  IS_LOCAL = 1 << 0,  // to the program or library, whatever the system
  IS_HIDDEN = 1 << 1, // which makes it local unless it may be missing
  IS_DECLARED = 1 << 2,
  IS_REPLACEABLE = 1 << 3,
  MAY_BE_MISSING = 1 << 4,
  IS_INDIRECT = 1 << 5, // its address always comes from a table
};

static unsigned traits_of_word(Str word) {
  return (str_is_among(word, "private internal dso_local") ? IS_LOCAL : 0) |
         (str_is_among(word, "hidden protected") ? IS_HIDDEN : 0) |
         (str_is_among(word, "external available_externally extern_weak") ? IS_DECLARED : 0) |
         (str_is(word, "extern_weak") ? MAY_BE_MISSING : 0) |
         (str_is_among(word, "common weak weak_odr linkonce linkonce_odr") ? IS_REPLACEABLE : 0) |
         (str_is_among(word, "dllimport thread_local") ? IS_INDIRECT : 0);
}

// Reads a variable or alias up to its type. The size is 0 if it has none.
static unsigned read_global(const Module *module, Str text, uint64_t *size) {
  unsigned traits = 0;
  Str word;
  while ((word = ir_next(&text)).size && !str_is(word, "global") && !str_is(word, "constant") &&
         !str_is(word, "alias"))
    traits |= traits_of_word(word);
  IrType type;
  *size = ir_take_type(&module->ir, module->data_layout, &text, &type) ? type.size : 0;
  // It stands after the initializer, which may be long.
  enum { TAIL = 200 };
  Str tail = str_drop(text, text.size > TAIL ? text.size - TAIL : 0);
  return traits | (str_contains(tail, ", sanitize_memtag") ? IS_INDIRECT : 0);
}

static bool is_in_same_image(const Function *function, unsigned traits) {
  if ((traits & IS_LOCAL) || (traits & (IS_HIDDEN | MAY_BE_MISSING)) == IS_HIDDEN)
    return true;
  if (runs_on(function, "darwin"))
    return !(traits & (IS_DECLARED | IS_REPLACEABLE));
  Str triple = function->module->triple;
  bool imports_unmarked =
      str_contains(triple, "gnu") || str_contains(triple, "mingw") || str_contains(triple, "cyg");
  return runs_on(function, "windows") && !(traits & MAY_BE_MISSING) &&
         !(imports_unmarked && (traits & IS_DECLARED));
}

// Whether its address is a plain relocation: not from a table, and without a tag.
static bool is_addressed_directly(const Worklist *worklist, unsigned traits) {
  const Function *function = worklist->function;
  bool is_large = str_is(function->module->code_model, "large");
  if ((traits & IS_INDIRECT) || answers_has_feature(worklist->answers, function, "tagged-globals"))
    return false;
  if (is_large ? runs_on(function, "darwin") : traits & MAY_BE_MISSING)
    return false;
  return is_in_same_image(function, traits);
}

// 0 unless every user adds a constant.
static uint64_t least_offset(Worklist *worklist, Reg address) {
  uint64_t least = UINT64_MAX;
  each_use (use, worklist->function, address) {
    Int offset;
    if (use->state & REG_DEBUG)
      continue;
    if (use->parent->opcode != G_PTR_ADD ||
        !constant_int(worklist, instr_reg(use->parent, 2), REACH_CASTS, &offset))
      return 0;
    least = int_limited(offset, least);
  }
  return least;
}

bool native_fold_global_offset(Worklist *worklist, Instr *root) {
  Function *function = worklist->function;
  Operand *symbol = &root->operands[1];
  Reg address = instr_reg(root, 0);
  if (!worklist_may_walk_uses(worklist, address))
    return native_decline(worklist, CROWDED);
  uint64_t step = least_offset(worklist, address);
  if (!step)
    return native_decline(worklist, "not every user adds a constant other than 0");
  if (step > MOST_OFFSET || (uint64_t)symbol->offset > MOST_OFFSET - step)
    return native_decline(worklist, "the offset is negative, or too large for a relocation");
  const IrGlobal *global = function->module && symbol->kind == OPERAND_GLOBAL
                               ? ir_find_global(&function->module->ir, symbol->text)
                               : NULL;
  if (!global || (global->kind != IR_VARIABLE && global->kind != IR_ALIAS))
    return native_decline(worklist, "the global is not a variable");
  uint64_t size;
  if (!is_addressed_directly(worklist, read_global(function->module, global->text, &size)))
    return native_decline(worklist, "its address comes from a table, or has a tag");
  if ((uint64_t)symbol->offset + step > size)
    return native_decline(worklist, "the offset is past the end of the variable");

  Builder builder = builder_before(worklist, root->next ? root->next : root, BUILD_SHARED);
  builder.position = root->next;
  Reg moved = function_new_vreg_like(function, address);
  worklist_changing(worklist, root);
  symbol->offset += (int64_t)step;
  instr_set_reg(root, 0, moved);
  worklist_changed(worklist, root);
  Type offset_type = type_scalar(instr_type(root, 0).bits);
  Reg back = build_i64(&builder, into_new(offset_type), -(int64_t)step);
  build_binary(&builder, G_PTR_ADD, into_reg(address), moved, back, 0);
  return true;
}

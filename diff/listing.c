#include "diff/listing.h"

#include "mirparse/printer.h"
#include "reduce/text.h"

// Of the header, what instructions refer to.
static const char HEADER_KEYS[] = "failedISel fixedStack stack constants jumpTable";
static const char OTHER_REFERENCES[] = "stack fixed-stack const jump-table ir ir-block subreg";

typedef struct Lister {
  Arena *arena;
  Listing listing;
  Map registers, blocks; // to an index plus 1
} Lister;

// Of an access's metadata, that which changes what it means stays, spelt out.
static void restore_metadata(Function *copy, Instr *instr, const Instr *original) {
  for (uint32_t i = 0; i < instr->memory_count; i++) {
    const MemoryMetadata *all = original->memory[i]->metadata;
    if (!all)
      continue;
    MemoryMetadata kept = {.sync_scope = all->sync_scope};
    kept.range = all->range.size ? function_metadata(copy, all->range) : all->range;
    MemoryOperand memory = *instr->memory[i];
    memory.metadata = arena_copy(&copy->arena, &kept, sizeof kept);
    instr->memory[i] = arena_copy(&copy->arena, &memory, sizeof memory);
  }
}

typedef struct Incoming {
  Operand value, block;
} Incoming;

static int compare_incoming(const void *left, const void *right) {
  const Block *a = ((const Incoming *)left)->block.block,
              *b = ((const Incoming *)right)->block.block;
  return COMPARE(a->number, b->number);
}

// The order of a phi's operands means nothing.
static void sort_phi(Function *copy, Instr *phi) {
  VEC(Incoming) entries = {0};
  for (uint32_t i = 1; i + 1 < phi->operand_count; i += 2) {
    if (phi->operands[i + 1].kind != OPERAND_BLOCK)
      return;
    vec_push(&copy->arena, &entries, (Incoming){phi->operands[i], phi->operands[i + 1]});
  }
  vec_sort(&entries, compare_incoming);
  for (uint32_t i = 0; i < entries.count; i++) {
    instr_set_operand(phi, 2 * i + 1, entries.items[i].value);
    instr_set_operand(phi, 2 * i + 2, entries.items[i].block);
  }
}

static Function *plain_copy(const Function *function, bool without_flags) {
  Function *copy = function_clone(function);
  function_detach_from_ir(copy);
  Block *block = copy->first;
  each_block (original_block, function) {
    Instr *instr = block->first;
    each_instr (original, original_block) {
      if (instr_is_debug(original))
        continue;
      restore_metadata(copy, instr, original);
      if (instr_is_phi(instr))
        sort_phi(copy, instr);
      instr->flags = without_flags ? 0 : instr->flags;
      instr = instr->next;
    }
    block = block->next;
  }
  return copy;
}

static bool is_register_char(char c) { return char_is_word(c) || c == '-' || c == '$'; }

static void mention(Lister *lister, ListedLine *line, Str name, bool is_block, bool is_def) {
  Listing *listing = &lister->listing;
  MapValue *slot = map_slot(lister->arena, is_block ? &lister->blocks : &lister->registers, name);
  if (!slot->number) {
    vec_push(lister->arena, &listing->names, (ListedName){name, is_block, NO_NUMBER});
    slot->number = listing->names.count;
  }
  uint32_t index = (uint32_t)slot->number - 1;
  if (is_def && listing->names.items[index].line == NO_NUMBER)
    listing->names.items[index].line = listing->lines.count;
  vec_push(lister->arena, &line->mentions,
           (Mention){(uint32_t)(name.data - line->text.data), (uint32_t)name.size, index});
}

static void find_mentions(Lister *lister, ListedLine *line) {
  Str rest = line->text;
  const char *equals = line->opcode.size ? str_find(rest, STR(" = ")) : NULL;
  if (line->is_label && str_consume(&rest, "bb."))
    mention(lister, line, str_cut_while(&rest, char_is_digit), true, true);
  while (rest.size) {
    if (str_consume(&rest, "\"")) {
      str_cut(&rest, '"');
    } else if (str_consume(&rest, "%bb.")) {
      mention(lister, line, str_cut_while(&rest, char_is_digit), true, false);
    } else if (str_consume(&rest, "%")) {
      Str name = str_cut_while(&rest, is_register_char);
      if (line->opcode.size && name.size &&
          !(str_starts_with(rest, ".") && str_is_among(name, OTHER_REFERENCES)))
        mention(lister, line, name, false, equals && name.data < equals);
    } else {
      rest = str_drop(rest, 1);
    }
  }
}

static void add_line(Lister *lister, Str text, Str opcode, bool is_label) {
  ListedLine line = {text, opcode, .is_label = is_label};
  find_mentions(lister, &line);
  uint64_t shape = 0;
  const char *from = text.data;
  vec_each (at, &line.mentions) {
    shape = hash_pair(shape, str_hash(str_between(from, text.data + at->offset)));
    from = text.data + at->offset + at->size;
  }
  line.keys[KEY_SHAPE] = hash_pair(shape, str_hash(str_between(from, str_end(text))));
  line.keys[KEY_OPCODE] = opcode.size ? str_hash(opcode) : is_label ? 1 : line.keys[KEY_SHAPE];
  vec_push(lister->arena, &lister->listing.lines, line);
}

// The key also covers the weaker key of each line that defines an operand. That of a label says
// little, so a block is known by its first line.
static void add_keys(Listing *listing, LineKey key) {
  vec_each (line, &listing->lines) {
    line->keys[key] = line->keys[key + 1];
    vec_each (at, &line->mentions) {
      const ListedName *name = &listing->names.items[at->name];
      if (name->line == NO_NUMBER)
        continue;
      uint32_t source = MIN(name->line + name->is_block, listing->lines.count - 1);
      line->keys[key] = hash_pair(line->keys[key], listing->lines.items[source].keys[key + 1]);
    }
  }
}

static void list_header(Lister *lister, Str header) {
  for (bool is_kept = false; header.size;) {
    Str line = str_trim_right(str_cut(&header, '\n'));
    if (!str_starts_with(line, " "))
      is_kept = str_is_among(str_before(line, ":"), HEADER_KEYS);
    if (is_kept)
      add_line(lister, line, STR(""), false);
  }
}

static void list_body(Lister *lister, const Function *function, Str body) {
  const Block *block = NULL;
  const Instr *instr = NULL;
  while (body.size) {
    Str line = str_trim_right(str_drop(str_cut(&body, '\n'), strlen("  ")));
    Str first = str_trim(str_before(line, ":"));
    if (!str_starts_with(line, " ") && str_starts_with(line, "bb.")) {
      block = block ? block->next : function->first;
      instr = block->first;
      add_line(lister, line, STR(""), true);
    } else if (str_is_among(first, "successors liveins }")) {
      add_line(lister, line, STR(""), false);
    } else if (instr && line.size) {
      add_line(lister, line, target_opcode_name(function->target, instr->opcode), false);
      instr = instr->next;
    }
  }
}

Listing listing_of(Arena *arena, const Function *function, bool without_flags) {
  Lister lister = {.arena = arena};
  Function *copy = plain_copy(function, without_flags);
  Buf out = {0};
  mir_print_function(&out, copy, &(PrintOptions){PRINT_AS_SOURCE, .simplify = true});
  Str text = buf_finish(&out, arena);
  list_header(&lister, str_before(text, "\nbody:"));
  list_body(&lister, copy, str_after(text, "\nbody:"));
  function_free(copy);
  add_keys(&lister.listing, KEY_OPERANDS);
  add_keys(&lister.listing, KEY_TREE);
  return lister.listing;
}

// Names are paired one to one, so if all lines come out equal the versions differ in nothing else.
#include "diff/diff.h"

#include "diff/align.h"

typedef struct Differ {
  Arena *arena;
  Listing old, new;
  uint32_t *partners;
  bool *is_taken;   // by the old version's name
  Str *spellings;   // by the new version's name
  uint64_t next[2]; // the first free number of a register, and of a block
} Differ;

// ---- Names ----

static void pair_names(Differ *d, const Mention *old, const Mention *new) {
  const ListedName *name = &d->old.names.items[old->name];
  if (d->is_taken[old->name] || d->spellings[new->name].size ||
      name->is_block != d->new.names.items[new->name].is_block)
    return;
  d->is_taken[old->name] = true;
  d->spellings[new->name] = name->text;
}

static bool is_def(const Listing *listing, const Mention *mention, uint32_t line) {
  return listing->names.items[mention->name].line == line;
}

// Whether either line defines what is already paired with something else.
static bool have_other_partners(const Differ *d, uint32_t line, const Mention *old,
                                const Mention *new) {
  return is_def(&d->old, old, line) && (d->is_taken[old->name] || d->spellings[new->name].size) &&
         d->spellings[new->name].data != d->old.names.items[old->name].text.data;
}

// Pairs the names that lines define, or else all that they have, where the lines agree in the key.
// It goes upwards, so that a value whose def was replaced is recognised by its uses.
static void pair_lines(Differ *d, LineKey key, bool only_defs) {
  for (uint32_t i = d->old.lines.count; i--;) {
    if (d->partners[i] == NO_NUMBER)
      continue;
    const ListedLine *old = &d->old.lines.items[i], *new = &d->new.lines.items[d->partners[i]];
    uint32_t count = MIN(old->mentions.count, new->mentions.count);
    if (!count || old->keys[key] != new->keys[key] ||
        have_other_partners(d, i, old->mentions.items, new->mentions.items))
      continue;
    for (uint32_t k = 0; k < count; k++)
      if (!only_defs || is_def(&d->old, &old->mentions.items[k], i))
        pair_names(d, &old->mentions.items[k], &new->mentions.items[k]);
  }
}

// Pairs defs that have only moved.
static void pair_moved_lines(Differ *d) {
  Map defs = {0};
  for (uint32_t i = 0; i < d->old.lines.count; i++) {
    const ListedLine *line = &d->old.lines.items[i];
    const Mention *first = line->mentions.items;
    if (first && is_def(&d->old, first, i) && !d->is_taken[first->name])
      map_slot_number(d->arena, &defs, line->keys[KEY_TREE])->constant = first;
  }
  vec_each (line, &d->new.lines) {
    const MapValue *old = map_find_number(&defs, line->keys[KEY_TREE]);
    if (old && line->mentions.count)
      pair_names(d, old->constant, line->mentions.items);
  }
}

static void choose_spellings(Differ *d) {
  d->is_taken = arena_array(d->arena, bool, d->old.names.count);
  d->spellings = arena_array(d->arena, Str, d->new.names.count);
  pair_lines(d, KEY_OPERANDS, true);
  pair_lines(d, KEY_OPERANDS, false);
  pair_lines(d, KEY_SHAPE, false);
  pair_moved_lines(d);
  pair_lines(d, KEY_OPCODE, true);
  uint64_t number;
  vec_each (name, &d->old.names)
    if (str_to_u64(name->text, &number))
      d->next[name->is_block] = MAX(d->next[name->is_block], number + 1);
  for (uint32_t i = 0; i < d->new.names.count; i++)
    if (!d->spellings[i].size)
      d->spellings[i] = str_format(d->arena, "%llu",
                                   (unsigned long long)d->next[d->new.names.items[i].is_block]++);
}

static void rename_lines(Differ *d) {
  Buf out = {0};
  vec_each (line, &d->new.lines) {
    const char *from = line->text.data;
    out.size = 0;
    vec_each (at, &line->mentions) {
      buf_str(&out, str_between(from, line->text.data + at->offset));
      buf_str(&out, d->spellings[at->name]);
      from = line->text.data + at->offset + at->size;
    }
    buf_str(&out, str_between(from, str_end(line->text)));
    line->text = str_copy(d->arena, buf_view(&out));
  }
  buf_free(&out);
}

// ---- Lines ----

typedef struct Row {
  char mark;
  const ListedLine *line;
} Row;

typedef VEC(Row) Rows;

static Rows merge_lines(Differ *d) {
  Rows rows = {0};
  uint32_t k = 0;
  for (uint32_t i = 0; i < d->old.lines.count; i++) {
    const ListedLine *line = &d->old.lines.items[i];
    uint32_t partner = d->partners[i];
    bool is_same = partner != NO_NUMBER && str_equal(line->text, d->new.lines.items[partner].text);
    for (; is_same && k < partner; k++)
      vec_push(d->arena, &rows, (Row){'+', &d->new.lines.items[k]});
    k += is_same;
    vec_push(d->arena, &rows, (Row){is_same ? ' ' : '-', line});
  }
  for (; k < d->new.lines.count; k++)
    vec_push(d->arena, &rows, (Row){'+', &d->new.lines.items[k]});
  return rows;
}

static bool *rows_near_changes(Arena *arena, const Rows *rows, uint32_t context) {
  bool *is_near = arena_array(arena, bool, rows->count);
  for (uint32_t i = 0, k = 0; i < rows->count; i++) {
    if (rows->items[i].mark == ' ')
      continue;
    for (k = MAX(k, i - MIN(i, context)); k < rows->count && k <= (uint64_t)i + context; k++)
      is_near[k] = true;
  }
  return is_near;
}

void opcode_changes_add(Arena *arena, OpcodeChanges *changes, OpcodeChange more) {
  vec_each (change, changes) {
    if (str_equal(change->opcode, more.opcode)) {
      change->removed += more.removed;
      change->added += more.added;
      return;
    }
  }
  vec_push(arena, changes, more);
}

static int compare_changes(const void *left, const void *right) {
  const OpcodeChange *a = left, *b = right;
  int64_t order = llabs((int64_t)b->added - b->removed) - llabs((int64_t)a->added - a->removed);
  order = order ? order : (int64_t)b->added - a->added;
  return order ? COMPARE(order, 0) : str_compare(a->opcode, b->opcode);
}

void opcode_changes_sort(OpcodeChanges *changes) { vec_sort(changes, compare_changes); }

FunctionDiff diff_functions(Arena *arena, const Function *old, const Function *new,
                            DiffOptions options) {
  Arena scratch = {0};
  Differ d = {&scratch, listing_of(&scratch, old, options.ignores_flags),
              .new = listing_of(&scratch, new, options.ignores_flags)};
  d.partners = align_listings(&scratch, &d.old, &d.new);
  choose_spellings(&d);
  rename_lines(&d);
  Rows rows = merge_lines(&d);
  const bool *is_shown = rows_near_changes(&scratch, &rows, options.context);
  FunctionDiff diff = {0};
  Str block = STR("header");
  for (uint32_t i = 0; i < rows.count; i++) {
    char mark = rows.items[i].mark;
    const ListedLine *line = rows.items[i].line;
    if (line->is_label)
      block = str_before(str_before(line->text, ":"), " ");
    if (is_shown[i] && (!i || !is_shown[i - 1]))
      vec_push(arena, &diff.lines, (DiffLine){'@', str_copy(arena, block)});
    if (is_shown[i])
      vec_push(arena, &diff.lines, (DiffLine){mark, str_copy(arena, line->text)});
    if (!line->opcode.size)
      continue;
    diff.old_count += mark != '+';
    diff.new_count += mark != '-';
    if (mark != ' ')
      opcode_changes_add(arena, &diff.opcodes,
                         (OpcodeChange){line->opcode, mark == '-', mark == '+'});
  }
  opcode_changes_sort(&diff.opcodes);
  arena_free(&scratch);
  return diff;
}

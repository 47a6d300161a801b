#include "base/embedded.h"
#include "base/suggest.h"
#include "meanings/syntax.h"

#include <pthread.h>

extern const EmbeddedFile built_in_meanings[];

static MeaningSet *new_set(Arena *arena, Str target, const MeaningSet *base) {
  MeaningSet *set = arena_new(arena, MeaningSet);
  *set = (MeaningSet){.target = str_copy(arena, target), .base = base};
  if (base)
    vec_append(arena, &set->flags, &base->flags);
  return set;
}

// The tests read each of these files as a user's, so an error here is a broken build.
static MeaningSet *read_built_in(Arena *arena, Str target) {
  MeaningSet *set = new_set(arena, target, NULL);
  Diags diags = {0};
  for (const EmbeddedFile *file = built_in_meanings; file->name; file++) {
    Source *source = arena_new(arena, Source);
    *source = (Source){.name = file->name, .text = str_between(file->start, file->end)};
    Str named = target;
    if (file == built_in_meanings || meanings_parse_header(source, &named, &diags))
      if (str_equal(named, target))
        meanings_parse(arena, set, source, NULL, &diags);
  }
  diags_flush(&diags, stderr);
  return set;
}

// They are constant once read, and last as long as the process.
static const MeaningSet *built_in_for(Str target) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static Arena arena;
  static Map sets;
  pthread_mutex_lock(&lock);
  MeaningSet *set = map_get(&sets, target);
  if (!set) {
    set = read_built_in(&arena, target);
    map_slot(&arena, &sets, set->target)->pointer = set;
  }
  pthread_mutex_unlock(&lock);
  return set;
}

const MeaningSet *meanings_for(const MeaningSet *users, Str target) {
  while (users && !str_equal(users->target, target))
    users = users->earlier;
  return users ? users : built_in_for(target);
}

const void *meanings_look_up(const MeaningSet *set, size_t offset, Str name) {
  const void *found = NULL;
  for (; set && !found; set = set->base)
    found = map_get((const Map *)((const char *)set + offset), name);
  return found;
}

bool meanings_read(Arena *arena, const MeaningSet **set, const Source *source,
                   const Target *description, Diags *diags) {
  Str name;
  if (!meanings_parse_header(source, &name, diags))
    return false;
  const Target *target =
      description && str_equal(target_name(description), name) ? description : target_named(name);
  if (!target) {
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; target_built_in(i); i++)
      suggestion_offer(&suggestion, target_name(target_built_in(i)));
    return diag_error(diags, location_of(source, name.data), "there is no target '%.*s'%s",
                      STR_ARG(name),
                      suggestion.best.size ? suggestion_hint(&suggestion, arena)
                                           : "; give its description with --target-file");
  }
  MeaningSet *file = new_set(arena, name, meanings_for(*set, name));
  file->earlier = *set;
  if (!meanings_parse(arena, file, source, target, diags))
    return false;
  *set = file;
  return true;
}

const MeaningEntry *meanings_find(const MeaningSet *set, const Target *target, Str name) {
  return meanings_get(meanings_for(set, target_name(target)), entries, name);
}

MeaningNames meanings_list(Arena *arena, const MeaningSet *set, const Target *target) {
  MeaningNames names = {0};
  for (set = meanings_for(set, target_name(target)); set; set = set->base)
    vec_each (name, &set->names)
      if (!meanings_get(set->base, entries, *name))
        vec_push(arena, &names, *name);
  return names;
}

static const Cell *cell_named(const MeaningForm *form, const uint16_t *rows, Str name) {
  vec_each (loop, &form->loops)
    for (uint32_t i = 0; i < loop->table->width; i++)
      if (str_equal(form->names.items[loop->first_slot + i], name))
        return loop_row(loop, rows[loop - form->loops.items]) + i;
  return NULL;
}

Str form_spell(Arena *arena, const MeaningForm *form, const uint16_t *rows, Str name) {
  VEC(char) spelled = {0};
  vec_reserve(arena, &spelled, 2 * name.size + 1);
  while (name.size) {
    Str part = str_take(name, 1);
    name = str_drop(name, 1);
    if (*part.data == '{') {
      const Cell *cell = cell_named(form, rows, str_cut(&name, '}'));
      if (!cell)
        return (Str){0};
      part = cell->text;
    }
    for (size_t i = 0; i < part.size; i++)
      vec_push(arena, &spelled, part.data[i]);
  }
  return (Str){spelled.items, spelled.count};
}

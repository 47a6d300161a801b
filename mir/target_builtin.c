// The built-in targets. A separate file, since the tool that builds their blobs links the others.
#include "base/embedded.h"
#include "mir/target_blob.h"
#include "mir/target_hooks.h"

// The build writes both, in one order. A target without hooks has NULL.
extern const EmbeddedFile target_blobs[];
extern const TargetHooks *const built_in_hooks[];

const Target *target_built_in(size_t index) {
  return target_blobs[index].name ? blob_mode((const void *)target_blobs[index].start, 0) : NULL;
}

const Target *target_find(Str triple) {
  const Target *found = NULL;
  for (size_t i = 0; !found && target_built_in(i); i++)
    found = target_for_triple(target_built_in(i), triple);
  return found;
}

static size_t index_of(Str name) {
  size_t index = 0;
  while (target_built_in(index) && !str_equal(target_name(target_built_in(index)), name))
    index++;
  return index;
}

const Target *target_named(Str name) { return target_built_in(index_of(name)); }

const TargetHooks *target_hooks(const Target *target) {
  static const TargetHooks NONE;
  const TargetHooks *hooks = built_in_hooks[index_of(target_name(target))];
  return hooks ? hooks : &NONE;
}

const Target *target_read(Arena *arena, const Source *source, Diags *diags) {
  Buf blob = {0};
  const Target *target = NULL;
  if (target_build(source, target_named, &blob, diags))
    target = blob_mode(arena_copy(arena, blob.data, blob.size), 0);
  buf_free(&blob);
  return target;
}

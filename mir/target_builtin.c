// Apart from the rest because the program that builds these blobs links the rest.
#include "base/embedded.h"
#include "mir/target_blob.h"

extern const EmbeddedFile target_blobs[];

const Target *target_find(Str triple) {
  for (const EmbeddedFile *file = target_blobs; file->name; file++) {
    const Target *target = target_for_triple(blob_mode((const void *)file->start, 0), triple);
    if (target)
      return target;
  }
  return NULL;
}

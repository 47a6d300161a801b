#include "base/suggest.h"

#include <ctype.h>

enum { LONGEST_NAME = 96 };

// Gives up with a larger number once it must exceed `most`.
static size_t edit_distance_ignoring_case(Str a, Str b, size_t most) {
  if (MAX(a.size, b.size) - MIN(a.size, b.size) > most)
    return most + 1;
  size_t row[LONGEST_NAME + 1];
  for (size_t j = 0; j <= b.size; j++)
    row[j] = j;
  for (size_t i = 1; i <= a.size; i++) {
    size_t diagonal = row[0], least = i;
    row[0] = i;
    for (size_t j = 1; j <= b.size; j++) {
      bool same = tolower((unsigned char)a.data[i - 1]) == tolower((unsigned char)b.data[j - 1]);
      size_t substituted = diagonal + !same;
      diagonal = row[j];
      row[j] = MIN(substituted, MIN(row[j], row[j - 1]) + 1);
      least = MIN(least, row[j]);
    }
    if (least > most)
      return least;
  }
  return row[b.size];
}

void suggestion_offer(Suggestion *suggestion, Str candidate) {
  if (candidate.size > LONGEST_NAME || suggestion->typed.size > LONGEST_NAME)
    return;
  size_t most = MAX(suggestion->typed.size / 3, 2);
  size_t distance = edit_distance_ignoring_case(suggestion->typed, candidate, most);
  bool close = distance <= most && distance < candidate.size;
  if (close && (!suggestion->best.size || distance < suggestion->distance)) {
    suggestion->best = candidate;
    suggestion->distance = distance;
  }
}

const char *suggestion_hint(const Suggestion *suggestion, Arena *arena) {
  if (!suggestion->best.size)
    return "";
  return str_format(arena, "; did you mean '%.*s'?", STR_ARG(suggestion->best)).data;
}

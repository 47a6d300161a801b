#include "base/diag.h"
#include "base/file.h"
#include "base/map.h"
#include "base/random.h"
#include "base/suggest.h"
#include "tests/support/test.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

TEST(rewinding_an_arena_keeps_what_came_before_the_mark) {
  Arena arena = {0};
  Random random = {1};
  Str kept = str_copy(&arena, STR("kept"));
  for (int round = 0; round < 100; round++) {
    ArenaMark mark = arena_mark(&arena);
    for (int i = 0; i < 20; i++) {
      size_t size = random_below(&random, 9000) + 1;
      char *memory = arena_alloc(&arena, size);
      assert_int_equal(memory[size - 1], 0);
      memset(memory, 'x', size);
    }
    arena_rewind(&arena, mark);
  }
  assert_string_equal(kept.data, "kept");
  arena_free(&arena);
}

TEST(maps_find_what_was_put_in_and_nothing_else) {
  Arena arena = {0};
  Map by_text = {0}, by_number = {0};
  for (unsigned i = 0; i < 5000; i += 2) {
    map_slot(&arena, &by_text, str_format(&arena, "key%u", i))->number = i;
    map_slot_number(&arena, &by_number, i)->number = i;
  }
  for (unsigned i = 0; i < 5000; i++) {
    MapValue *found[] = {map_find(&by_text, str_format(&arena, "key%u", i)),
                         map_find_number(&by_number, i)};
    for (size_t j = 0; j < COUNT_OF(found); j++)
      assert_true(i % 2 ? !found[j] : found[j] && found[j]->number == i);
  }
  arena_free(&arena);
}

TEST(a_diagnostic_is_located_alike_with_crlf_and_a_bom) {
  const Str texts[] = {STR("one\n\ttwo x"), STR("\xEF\xBB\xBFone\r\n\ttwo x")};
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    Source source;
    source_from_text(&source, "f", texts[i]);
    Diags diags = {0};
    diag_error(&diags, location_of(&source, str_find(source.text, STR("x"))), "bad %d", 7);
    diag_note(&diags, location_of(&source, source.text.data), "here");
    Buf out = {0};
    diags_render(&diags, &out);
    assert_string_equal(buf_view(&out).data,
                        "f:2:6: error: bad 7\n\ttwo x\n\t    ^\nf:1:1: note: here\none\n^\n");
    buf_free(&out);
    diags_free(&diags);
    source_free(&source);
  }
}

TEST(json_and_shell_text_stays_text) {
  Buf out = {0};
  json_str(&(Json){.out = &out}, STR("</script>\"\\\n\xC3\xA9\xFF"));
  assert_string_equal(buf_view(&out).data, "\"\\u003c/script>\\\"\\\\\\n\xC3\xA9\\ufffd\"");
  out.size = 0;
  buf_shell_word(&out, STR("it's $x"));
  assert_string_equal(buf_view(&out).data, "'it'\\''s $x'");
  buf_free(&out);
}

TEST(replacing_a_file_keeps_its_permissions) {
  char path[] = P_tmpdir "/mirlab-test-XXXXXX";
  close(mkstemp(path));
  chmod(path, 0640);
  assert_int_equal(file_replace(path, STR("new")), 0);
  Buf content = {0};
  assert_int_equal(file_read(path, &content), 0);
  assert_string_equal(buf_view(&content).data, "new");
  struct stat status;
  stat(path, &status);
  assert_int_equal(status.st_mode & 0777, 0640);
  assert_int_equal(file_replace("/dev/full", STR("new")), ENOSPC);
  buf_free(&content);
  unlink(path);
}

TEST(only_a_close_name_is_suggested) {
  Suggestion close = {.typed = STR("g_shll")}, far = {.typed = STR("banana")};
  const Str names[] = {STR("G_ADD"), STR("G_SHL"), STR("G_LSHR")};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    suggestion_offer(&close, names[i]);
    suggestion_offer(&far, names[i]);
  }
  assert_true(str_is(close.best, "G_SHL"));
  assert_int_equal(far.best.size, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(rewinding_an_arena_keeps_what_came_before_the_mark),
      cmocka_unit_test(maps_find_what_was_put_in_and_nothing_else),
      cmocka_unit_test(a_diagnostic_is_located_alike_with_crlf_and_a_bom),
      cmocka_unit_test(json_and_shell_text_stays_text),
      cmocka_unit_test(replacing_a_file_keeps_its_permissions),
      cmocka_unit_test(only_a_close_name_is_suggested),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "library/mirlab.h"
#include "tests/support/test.h"

#include <string.h>

#define FUNCTION(operation)                                                                        \
  ((MirlabText){"f.mir", "---\r\nname: f\r\nbody: |\r\n  bb.0:\r\n    %0:_(s32) = COPY $w0\r\n"    \
                         "    " operation "\r\n    $w0 = COPY %1"})

static void expect(MirlabResult result, MirlabStatus status, const char *text) {
  assert_int_equal(result.status, status);
  assert_non_null(strstr(status == MIRLAB_OK ? result.output : result.messages, text));
  mirlab_result_free(&result);
}

static void it_verifies(void **state) {
  (void)state;
  expect(mirlab_verify(FUNCTION("%1:_(s32) = G_ABS %0"), NULL), MIRLAB_OK, "");
  expect(mirlab_verify(FUNCTION("%1:_(s32) = G_ZEXT %0"), NULL), MIRLAB_FINDING, "f.mir:6:");
  expect(mirlab_verify(FUNCTION("%1:_(s32) = G_ABSS %0"), NULL), MIRLAB_BAD_INPUT, "G_ABSS");
}

static void it_combines_with_a_users_rule(void **state) {
  (void)state;
  MirlabCombiner *combiner;
  MirlabText rules = {"my.rules", "rule mine\n%r = G_SMIN %x, %x\n=>\n%r = G_FREEZE %x\n"};
  expect(mirlab_combiner_new(NULL, &rules, &combiner), MIRLAB_OK, "");
  expect(mirlab_combine(combiner, FUNCTION("%1:_(s32) = G_SMIN %0, %0"), "aarch64"), MIRLAB_OK,
         "G_FREEZE %0");
  mirlab_combiner_free(combiner);
  rules.text = "rule mine\n%r = G_SMIN %x\n";
  expect(mirlab_combiner_new(NULL, &rules, &combiner), MIRLAB_BAD_INPUT, "my.rules:2:6");
  assert_null(combiner);
}

static void it_checks_text(void **state) {
  (void)state;
  MirlabText checks = {"checks", "CHECK: a\nCHECK-NEXT: b\n"};
  expect(mirlab_filecheck(checks, (MirlabText){"input", "a\nb\n"}), MIRLAB_OK, "");
  expect(mirlab_filecheck(checks, (MirlabText){"input", "b\na\n"}), MIRLAB_FINDING, "checks:2:");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(it_verifies),
                                     cmocka_unit_test(it_combines_with_a_users_rule),
                                     cmocka_unit_test(it_checks_text)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

// --check finds the bugs that only a rule in C could have, though it looks only at what changed.
#include "combiner/builder.h"
#include "equiv/check/check.h"
#include "mirparse/reader.h"
#include "tests/support/test.h"

typedef void Edit(Worklist *worklist, Instr *root);

typedef struct Trial {
  Observer observer;
  Rule rule;
  Edit *edit;
} Trial;

// The root is the G_SUB.
static const char TEXT[] = "---\nname: f\ntracksRegLiveness: true\nbody: |\n"
                           "  bb.0:\n    liveins: $w0, $x1\n"
                           "    %x:_(s32) = COPY $w0\n"
                           "    %p:_(p0) = COPY $x1\n"
                           "    %far:_(s32) = G_MUL %x, %x\n"
                           "    G_STORE %far, %p :: (store (s32))\n"
                           "    %old:_(s32) = G_LOAD %p :: (load (s32))\n"
                           "    %root:_(s32) = G_SUB %old, %x\n"
                           "    %late:_(s32) = G_ADD %x, %x\n"
                           "    G_STORE %root, %p :: (store (s32))\n"
                           "    $w0 = COPY %late\n"
                           "    RET_ReallyLR implicit $w0\n";

static bool visit(Worklist *worklist, Instr *root, void *context) {
  Trial *trial = context;
  trial->observer.visiting(trial->observer.context, worklist, root);
  if (root->opcode != G_SUB || !trial->edit)
    return false;
  trial->edit(worklist, root);
  trial->edit = NULL;
  trial->observer.fired(trial->observer.context, worklist, &trial->rule, root);
  return true;
}

static void observe(Worklist *worklist, WorklistEvent event, const Instr *instr, void *context) {
  const Observer *observer = &((Trial *)context)->observer;
  observer->swept(observer->context, worklist, event, instr);
}

// `message` is part of the first error, or NULL if there must be none.
static void assert_finds(Edit *edit, const char *message) {
  Source source = {.name = "f.mir", .text = str_from(TEXT)};
  Diags diags = {0};
  Module module = {0};
  assert_int_equal(mir_read(&module, &source, &(ReadOptions){0}, &diags), STATUS_OK);
  Checker checker = {.diags = &diags};
  Trial trial = {checker_observer(&checker), {.name = source.text, .source = &source}, edit};
  trial.rule.name.size = 1;
  worklist_function(module.functions.items[0],
                    &(WorklistOptions){.visit = visit, .observe = observe, .context = &trial});
  trial.observer.finished(&checker);
  assert_int_equal(checker.failed, message != NULL);
  if (message)
    assert_true(str_contains(diags.list.items[0].message, message));
  checker_free(&checker);
  module_free(&module);
  diags_free(&diags);
}

static const char INVALID[] = "rule - broke function 'f': it is no longer valid";

static void build_again(Worklist *worklist, Instr *root) {
  Builder builder = builder_before(worklist, root, BUILD_PRIVATE);
  worklist_replace_instr(worklist, root,
                         build_binary(&builder, G_SUB, into_new(instr_type(root, 0)),
                                      instr_reg(root, 1), instr_reg(root, 2), 0));
}
static void read_later_value(Worklist *worklist, Instr *root) {
  worklist_set_reg(worklist, root, 2, instr_reg(root->next, 0));
}
static void read_pointer(Worklist *worklist, Instr *root) {
  worklist_set_reg(worklist, root, 2, instr_reg(root->previous, 1));
}
static void erase_source(Worklist *worklist, Instr *root) {
  worklist_erase(worklist, root->previous);
}
static void replace_by_later_value(Worklist *worklist, Instr *root) {
  worklist_replace_instr(worklist, root->previous, instr_reg(root->next, 0));
}
static void hoist_load(Worklist *worklist, Instr *root) {
  Instr *load = root->previous;
  worklist_changing(worklist, load);
  instr_move(load, load->block, load->previous);
  worklist_changed(worklist, load);
}
static void erase_store(Worklist *worklist, Instr *root) {
  worklist_erase(worklist, root->next->next);
}
static void change_another(Worklist *worklist, Instr *root) {
  worklist_set_flags(worklist, root->next, FLAG_NSW);
}
static void change_another_silently(Worklist *worklist, Instr *root) {
  (void)worklist;
  root->next->flags = FLAG_NSW;
}

TEST(a_right_edit_passes) { assert_finds(build_again, NULL); }

TEST(an_invalid_edit_is_blamed_on_its_rule) {
  assert_finds(read_later_value, INVALID);
  assert_finds(read_pointer, INVALID);
  assert_finds(erase_source, INVALID);
  assert_finds(replace_by_later_value, INVALID);
}

TEST(a_wrong_edit_away_from_the_root_is_found) {
  assert_finds(hoist_load, "wrong value");
  assert_finds(erase_store, "wrong value");
  assert_finds(change_another, "new poison");
  assert_finds(change_another_silently, "without telling the worklist");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_right_edit_passes),
      cmocka_unit_test(an_invalid_edit_is_blamed_on_its_rule),
      cmocka_unit_test(a_wrong_edit_away_from_the_root_is_found),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

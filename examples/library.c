// cc library.c $(pkg-config --cflags --libs mirlab)
#include <mirlab.h>
#include <stdio.h>

static const MirlabText INPUT = {"times-eight.mir", "---\n"
                                                    "name: times_eight\n"
                                                    "body: |\n"
                                                    "  bb.0:\n"
                                                    "    %0:_(s32) = COPY $w0\n"
                                                    "    %1:_(s32) = G_CONSTANT i32 8\n"
                                                    "    %2:_(s32) = G_MUL %0, %1\n"
                                                    "    $w0 = COPY %2\n"};

static int finish(MirlabResult result) {
  fputs(result.output, stdout);
  fputs(result.messages, stderr);
  int status = (int)result.status;
  mirlab_result_free(&result);
  return status;
}

int main(void) {
  MirlabCombiner *combiner;
  int status = finish(mirlab_combiner_new(NULL, NULL, &combiner));
  if (status == MIRLAB_OK)
    status = finish(mirlab_combine(combiner, INPUT, "aarch64"));
  mirlab_combiner_free(combiner);
  return status;
}

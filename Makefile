# make            build/mirlab and build/libmirlab.a
# make unit-tests the programs that run-tests.sh runs
# make install, dist, deb, bench and playground are in the build.mk of packaging/, bench/ and playground/.
# BUILD, CC, CFLAGS and LDFLAGS may be set on the command line. To cross-compile, set CC_FOR_BUILD too.

BUILD ?= build
CFLAGS ?= -O2
WARNINGS ?= -Wall -Wextra
COMPILE = $(CC) -std=gnu11 -D_GNU_SOURCE -I. -pthread $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS)
# Linked statically because loading them would double the time of a small job.
STATIC_LIBS = -lyaml -lpcre2-8 -lmpfr -lgmp
# At a fixed address, the tables of the compiled rules need no relocation at start-up.
LDLIBS ?= -no-pie -Wl,-Bstatic $(STATIC_LIBS) -Wl,-Bdynamic -ldl

LAYERS = base llc mir mirparse verifier semantics meanings language combiner equiv prove tablegen filecheck harness reduce diff fuzz validate discover explain library
# $(call files_under,FOLDERS,PATTERN) looks at any depth.
files_under = $(if $(1),$(wildcard $(1:=/$(2))) \
  $(call files_under,$(patsubst %/.,%,$(wildcard $(1:=/*/.))),$(2)))
objects_in = $(patsubst %.c,$(BUILD)/obj/%.o,$(call files_under,$(1),*.c))
# Each folder of targets/ that has a description is built in, and so is each of MORE_TARGETS.
TARGET_FOLDERS := $(patsubst %/,%,$(dir $(wildcard targets/*/*.target)) $(MORE_TARGETS))
LIBRARY_OBJECTS := $(call objects_in,$(LAYERS) $(TARGET_FOLDERS))
CLI_OBJECTS := $(call objects_in,cli)
TEST_SUPPORT_OBJECTS := $(call objects_in,tests/support)
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*_test.c))

.PHONY: all tools unit-tests clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/mirlab

# The programs that the build runs. A cross build takes them from a native build, in TOOLS.
TOOL_NAMES = target-compiler rule-compiler
ifdef CC_FOR_BUILD
TOOLS ?= $(BUILD)/tools
$(TOOL_NAMES:%=$(TOOLS)/%): tools ;
tools:
	$(MAKE) tools BUILD=$(TOOLS) TOOLS=$(TOOLS) CC='$(CC_FOR_BUILD)' CC_FOR_BUILD= AR=ar \
	  CPPFLAGS= CFLAGS=-O2 LDFLAGS=
else
TOOLS = $(BUILD)
tools: $(TOOL_NAMES:%=$(TOOLS)/%)
endif

# $(eval $(call embed,TABLE,FILES)) builds the files into the library as `EmbeddedFile TABLE[]`.
define embed
LIBRARY_OBJECTS += $(BUILD)/embedded/$(1).o
$(BUILD)/embedded/$(1).o: $(2) $(sort $(dir $(2))) scripts/embed.sh
	@mkdir -p $$(@D)
	scripts/embed.sh $(1) $(2) | $$(COMPILE) -x c -c - -o $$@
endef

include $(wildcard */build.mk)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/libmirlab.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

# The code that every command runs comes first, so that a small job touches few pages.
$(BUILD)/mirlab: $(call objects_in,base mir mirparse verifier language combiner) $(CLI_OBJECTS) $(BUILD)/libmirlab.a
	@$(LINK) $^ $(LDLIBS) -o $@

unit-tests: $(UNIT_TESTS)

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(TEST_SUPPORT_OBJECTS) $(BUILD)/libmirlab.a
	@mkdir -p $(@D)
	@$(LINK) $^ -lcmocka $(LDLIBS) -o $@

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzzers/%_fuzzer.o $(BUILD)/libmirlab.a
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer $^ $(LDLIBS) -o $@

clean:
	rm -rf $(BUILD)

-include $(call files_under,$(BUILD)/obj,*.d)

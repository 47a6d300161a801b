# The generic files and the targets', ordered by name whatever their folder.
by_name = $(foreach name,$(sort $(notdir $(1))),$(filter %/$(name),$(1)))
files_like = $(call by_name,$(wildcard $(foreach folder,$(1) $(TARGET_FOLDERS),$(2:%=$(folder)/%))))

# common.rules comes first because the other files use its definitions.
RULE_FILES := combiner/rules/common.rules \
  $(filter-out combiner/rules/common.rules,$(call files_like,combiner/rules,*.rules))
$(eval $(call embed,built_in_rules,$(RULE_FILES)))
$(eval $(call embed,built_in_passes,$(call files_like,combiner/passes,*.pass *.answers *.order)))

NATIVE_SOURCES := $(call files_like,combiner/native,*.c)
LIBRARY_OBJECTS += $(BUILD)/embedded/natives.o
$(BUILD)/embedded/natives.o: $(NATIVE_SOURCES) combiner/native.h
	@mkdir -p $(@D)
	names=$$(sed -n 's/^bool native_\([A-Za-z0-9_]*\)(.*/\1/p' $(NATIVE_SOURCES)); \
	{ echo '#include "combiner/native.h"'; printf 'NativeRule native_%s;\n' $$names; \
	  echo 'const Native built_in_natives[] = {'; \
	  for name in $$names; do echo "{\"$$name\", native_$$name},"; done; echo '{0}};'; \
	} | $(COMPILE) -x c -c - -o $@

# The built-in rules are compiled by the code that compiles a user's, and linked in as data.
RULE_COMPILER_OBJECTS := $(BUILD)/obj/scripts/rule_compiler.o \
  $(filter-out %/built_in_rules.o,$(call objects_in,base llc mir mirparse verifier semantics \
    language combiner $(TARGET_FOLDERS))) \
  $(patsubst %,$(BUILD)/embedded/%.o,built_in_rules built_in_passes natives target_blobs hooks \
    llvm_names)
$(BUILD)/rule-compiler: $(RULE_COMPILER_OBJECTS)
	@$(LINK) $^ $(LDLIBS) -o $@

LIBRARY_OBJECTS += $(BUILD)/obj/compiled_rules.o
$(BUILD)/obj/compiled_rules.o: $(TOOLS)/rule-compiler
	@mkdir -p $(@D)
	$< >$(@:.o=.c)
	$(COMPILE) -c $(@:.o=.c) -o $@

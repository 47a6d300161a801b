# Builds each target's description into the library, through the reader that also loads users' files.

DESCRIPTIONS := $(wildcard $(TARGET_FOLDERS:=/*.target) targets/*.target)
vpath %.target $(dir $(DESCRIPTIONS))
TARGET_BLOBS := $(patsubst %.target,$(BUILD)/targets/%.blob,$(notdir $(DESCRIPTIONS)))
TARGET_COMPILER_SOURCES := targets/compile.c mir/opcode.c mir/target.c $(wildcard mir/target_read*.c) \
  $(addprefix base/,arena.c buf.c diag.c file.c json.c map.c source.c str.c system.c vec.c)

$(BUILD)/target-compiler: $(TARGET_COMPILER_SOURCES:%.c=$(BUILD)/obj/%.o)
	@$(LINK) $^ -o $@

# A description is generated, so the conventions, which are written by hand, join it here.
$(BUILD)/targets/%.blob: %.target $(wildcard $(DESCRIPTIONS:.target=.conventions)) \
  $(TOOLS)/target-compiler | $(BUILD)/targets/
	sed '/^mode /,$$d' $< | cat - $(wildcard $(<:.target=.conventions)) >$(@:.blob=.text)
	{ echo; sed -n '/^mode /,$$p' $<; } >>$(@:.blob=.text)
	$(TOOLS)/target-compiler $(@:.blob=.text) $@

$(BUILD)/targets/:
	@mkdir -p $@

$(eval $(call embed,target_blobs,$(TARGET_BLOBS)))

# The hooks of each description, in the same order: targets/NAME/hooks.c defines NAME_hooks.
hooks_of = $(if $(wildcard $(dir $(1))hooks.c),$(subst -,_,$(basename $(notdir $(1))))_hooks)
HOOKS := $(foreach file,$(DESCRIPTIONS),$(call hooks_of,$(file)))
LIBRARY_OBJECTS += $(BUILD)/embedded/hooks.o
$(BUILD)/embedded/hooks.o:
	@mkdir -p $(@D)
	echo '$(HOOKS:%=extern const struct TargetHooks %;) const struct TargetHooks *const' \
	  'built_in_hooks[] = {$(foreach file,$(DESCRIPTIONS),$(or $(addprefix &,$(call hooks_of,$(file))),0),) 0};' \
	  | $(COMPILE) -x c -c - -o $@

# The tables are made again when a target's file comes or goes.
TARGET_FILES := $(DESCRIPTIONS) $(wildcard $(TARGET_FOLDERS:=/*))
$(patsubst %,$(BUILD)/embedded/%.o,target_blobs hooks natives built_in_rules built_in_passes \
  built_in_meanings): \
  $(BUILD)/targets/files
ifneq ($(strip $(TARGET_FILES)),$(file <$(BUILD)/targets/files))
.PHONY: $(BUILD)/targets/files
endif
$(BUILD)/targets/files: | $(BUILD)/targets/
	@echo $(TARGET_FILES) >$@

# Only targets/generate.sh asks for the generator: nothing else needs C++ or LLVM.
LLVM_CONFIG ?= llvm-config-22
GENERATOR_OBJECTS := $(patsubst %.cpp,$(BUILD)/obj/%.o,$(wildcard targets/generator/*.cpp))

$(GENERATOR_OBJECTS): $(BUILD)/obj/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -I. $$($(LLVM_CONFIG) --cxxflags) -MMD -MP -c $< -o $@

$(BUILD)/target-generator: $(GENERATOR_OBJECTS)
	$(CXX) $^ $$($(LLVM_CONFIG) --ldflags --libs --system-libs) -o $@

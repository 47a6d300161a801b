# Builds each target's description into the library, through the reader that also loads users' files.

DESCRIPTIONS := $(wildcard $(TARGET_FOLDERS:=/*.target) targets/*.target)
vpath %.target $(dir $(DESCRIPTIONS))
TARGET_BLOBS := $(patsubst %.target,$(BUILD)/targets/%.blob,$(notdir $(DESCRIPTIONS)))
TARGET_COMPILER_SOURCES := targets/compile.c mir/opcode.c $(wildcard mir/target_read*.c) \
  $(addprefix base/,arena.c buf.c diag.c file.c json.c map.c source.c str.c vec.c)

$(BUILD)/target-compiler: $(TARGET_COMPILER_SOURCES:%.c=$(BUILD)/obj/%.o)
	@$(LINK) $^ -o $@

$(BUILD)/targets/%.blob: %.target $(TOOLS)/target-compiler | $(BUILD)/targets/
	$(TOOLS)/target-compiler $< $@

$(BUILD)/targets/:
	@mkdir -p $@

$(eval $(call embed,target_blobs,$(TARGET_BLOBS)))

# Only targets/generate.sh asks for the generator: nothing else needs C++ or LLVM.
LLVM_CONFIG ?= llvm-config-22
GENERATOR_OBJECTS := $(patsubst %.cpp,$(BUILD)/obj/%.o,$(wildcard targets/generator/*.cpp))

$(GENERATOR_OBJECTS): $(BUILD)/obj/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -I. $$($(LLVM_CONFIG) --cxxflags) -MMD -MP -c $< -o $@

$(BUILD)/target-generator: $(GENERATOR_OBJECTS)
	$(CXX) $^ $$($(LLVM_CONFIG) --ldflags --libs --system-libs) -o $@

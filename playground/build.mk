# make playground   writes the static site build/playground/; docs/playground.md says what it needs

WASM := $(BUILD)/wasm
# Emscripten's driver takes longer to start than its compiler takes for a file, so it only links.
WASM_CLANG ?= clang-14
WASM_TOOLS = CC="$(WASM_CLANG) $$(emcc --cflags)" AR=emar CC_FOR_BUILD='$(CC)'
WASM_LAYERS = $(filter-out diff discover filecheck library validate,$(LAYERS))

.PHONY: playground
playground:
	scripts/packages.sh build playground
	$(MAKE) $(BUILD)/mirlab $(WASM)/libraries/third_party.a
	$(MAKE) $(WASM)/mirlab.wasm.xz BUILD=$(WASM) TOOLS=$(TOOLS) $(WASM_TOOLS) \
	  LAYERS='$(WASM_LAYERS)' CFLAGS='-Os -no-pthread' CPPFLAGS='-isystem $(WASM)/libraries/include'
	NODE_PATH=$$(scripts/node-modules.sh) node playground/site/build.js $(BUILD)

$(WASM)/libraries/third_party.a: $(wildcard playground/libraries/*)
	rm -rf $(@D)
	playground/libraries/fetch.sh $(@D) libyaml gmp mpfr4
	$(MAKE) -C $(@D) -f $(CURDIR)/playground/libraries/libraries.mk $(WASM_TOOLS)

# In the cross build. It also writes mirlab.js, which gives the module its files and its memory.
$(BUILD)/mirlab.wasm: $(BUILD)/obj/playground/main.o $(filter-out %/main.o,$(CLI_OBJECTS)) \
  $(BUILD)/libmirlab.a $(BUILD)/libraries/third_party.a
	emcc -O1 $^ -o $(@:.wasm=.js) --no-entry -sWASM_BIGINT -sMODULARIZE -sENVIRONMENT=worker \
	  -sEXPORTED_FUNCTIONS=_playground_run -sEXPORTED_RUNTIME_METHODS=FS,ccall \
	  -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=64MB -sMAXIMUM_MEMORY=1GB -sTOTAL_STACK=8MB \
	  -sDYNAMIC_EXECUTION=0 -sASSERTIONS=0

# The page unpacks it, so it is small on a server that compresses nothing.
$(BUILD)/mirlab.wasm.xz: $(BUILD)/mirlab.wasm
	xz --check=crc32 --stdout $< >$@

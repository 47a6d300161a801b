# make bench [BENCH='ARGUMENTS']   times mirlab beside LLVM 22; see bench/bench.py --help

.PHONY: bench
$(BUILD)/pass-timer: $(BUILD)/obj/bench/pass_timer.o $(BUILD)/libmirlab.a
	@$(LINK) $^ $(LDLIBS) -o $@

bench: $(BUILD)/mirlab $(BUILD)/pass-timer
	scripts/packages.sh bench
	python3 -B bench/bench.py --mirlab $(BUILD)/mirlab --folder $(BUILD)/bench $(BENCH)

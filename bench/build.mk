# make bench [BENCH='ARGUMENTS']   times mirlab beside LLVM 22; see bench/bench.py --help

.PHONY: bench
bench: $(BUILD)/mirlab
	scripts/packages.sh bench
	python3 -B bench/bench.py --mirlab $(BUILD)/mirlab --folder $(BUILD)/bench $(BENCH)

# The manual's table is the one list of the rules that are stricter than LLVM's.
$(eval $(call embed,llvm_differences,docs/llvm-differences.md))

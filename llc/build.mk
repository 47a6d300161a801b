$(eval $(call embed,llvm_names,llc/llvm.names))

$(eval $(call embed,FUZZ_IDIOMS,$(sort $(wildcard fuzz/idioms/*.mir))))
$(eval $(call embed,FUZZ_ABIS,$(sort $(wildcard $(TARGET_FOLDERS:=/*.abi.mir)))))

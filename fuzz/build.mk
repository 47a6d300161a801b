$(eval $(call embed,FUZZ_IDIOMS,$(sort $(wildcard fuzz/idioms/*.mir))))

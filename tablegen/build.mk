$(eval $(call embed,tablegen_calls,tablegen/cxx/calls.txt))

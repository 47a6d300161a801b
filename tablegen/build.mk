$(eval $(call embed,tablegen_calls,tablegen/cxx/calls.txt tablegen/cxx/exported.txt))
$(eval $(call embed,PLUGIN_FILES,$(wildcard tablegen/export/plugin/*)))

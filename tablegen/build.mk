$(eval $(call embed,tablegen_calls,tablegen/cxx/calls.txt))
$(eval $(call embed,PLUGIN_FILES,$(wildcard tablegen/export/plugin/*)))

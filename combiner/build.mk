# common.rules comes first because the other files use its definitions.
RULE_FILES := combiner/rules/common.rules \
  $(filter-out %/common.rules,$(sort $(wildcard combiner/rules/*.rules)))
$(eval $(call embed,built_in_rules,$(RULE_FILES)))
$(eval $(call embed,built_in_passes,$(sort $(wildcard combiner/passes/*))))

# common.meanings comes first because the targets' files use its definitions.
MEANING_FILES := meanings/common.meanings $(sort $(wildcard $(TARGET_FOLDERS:=/*.meanings)))
$(eval $(call embed,built_in_meanings,$(MEANING_FILES)))

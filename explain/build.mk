$(eval $(call embed,page_files,$(wildcard explain/page/*.*)))

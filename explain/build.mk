$(eval $(call embed,page_files,explain/page/page.html explain/page/page.css \
  explain/page/graph.js explain/page/page.js))

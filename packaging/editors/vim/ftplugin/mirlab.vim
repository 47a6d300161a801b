if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

setlocal commentstring=#\ %s comments=:#,:;
" K looks up the word under the cursor.
setlocal keywordprg=mirlab\ explain
let b:undo_ftplugin = 'setlocal commentstring< comments< keywordprg<'

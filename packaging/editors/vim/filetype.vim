" This runs before Vim's own detection, which takes any .rules file for udev's or Snort's.
if exists('did_load_filetypes')
  finish
endif

augroup filetypedetect
  autocmd BufRead *.rules
        \ if match(getline(1, 200), '\v^(rule|group|define|format|target) \w') >= 0 |
        \   setfiletype mirlab |
        \ endif
  autocmd BufNewFile *.rules
        \ if expand('<amatch>:p') !~# '\v^/etc/|/rules\.d/' | setfiletype mirlab | endif
augroup END

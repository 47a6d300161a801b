" Vim syntax file for mirlab's rule language.
if exists('b:current_syntax')
  finish
endif

" Where two patterns match at one place, the later one wins.
syntax match mirlabVariable /\v<(G_)@!\u\w*>/
syntax match mirlabNumber /\v<\d\w*(\.\d\w*([-+]\d+)?)?/
syntax match mirlabType /\v<[spi]\d+>/
syntax match mirlabFunction /\v<(@function@)>/
syntax match mirlabKeyword /\v<(@keyword@)>/
syntax match mirlabFlag /\v<(@flag@)>/
syntax match mirlabOpcode /\v<(COPY|@opcode@)>/
syntax match mirlabRegister /%\w\+/
syntax match mirlabArrow /=>/
syntax match mirlabName /\v(^\s*(rule|part|group|define)\s+)@<=\w+/
syntax match mirlabComment /[#;].*/ contains=@Spell

highlight default link mirlabVariable Constant
highlight default link mirlabNumber Number
highlight default link mirlabType Type
highlight default link mirlabFunction Function
highlight default link mirlabKeyword Keyword
highlight default link mirlabFlag Special
highlight default link mirlabOpcode PreProc
highlight default link mirlabRegister Identifier
highlight default link mirlabArrow Operator
highlight default link mirlabName Title
highlight default link mirlabComment Comment

let b:current_syntax = 'mirlab'

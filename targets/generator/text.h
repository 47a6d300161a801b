// Spelling the pieces of a description: lists with ranges, wrapped lines, grouped names.
#pragma once

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

using Numbers = std::vector<unsigned>;
using Names = std::vector<std::string>;

// Writes one statement, continued on indented lines.
inline void emit(const std::string &statement) {
  constexpr size_t Width = 100;
  size_t column = 0;
  for (llvm::StringRef word : llvm::split(statement, ' ')) {
    if (word.empty())
      continue;
    if (column != 0) {
      bool wrap = column + 1 + word.size() > Width;
      llvm::outs() << (wrap ? "\n " : " ");
      column = wrap ? 1 : column + 1;
    }
    llvm::outs() << word;
    column += word.size();
  }
  llvm::outs() << '\n';
}

inline void heading(const char *title) { llvm::outs() << "\n# " << title << '\n'; }

// An item by its name, or by its number if the name is long or there is none.
inline std::string item(unsigned number, const Names &names = {}) {
  constexpr size_t LongestName = 16;
  bool named = number < names.size() && !names[number].empty();
  return named && names[number].size() <= LongestName ? names[number] : std::to_string(number);
}

// The items in order, with evenly spaced runs as "first..last" or "first..last/step".
inline std::string list(const Numbers &numbers, const Names &names = {}) {
  std::string text;
  for (size_t first = 0; first < numbers.size();) {
    size_t last = first;
    int step = first + 1 < numbers.size() ? int(numbers[first + 1] - numbers[first]) : 0;
    while (step > 0 && last + 1 < numbers.size() && int(numbers[last + 1] - numbers[last]) == step)
      last++;
    text += " " + item(numbers[first], names);
    if (last - first < (step == 1 ? 2 : 3)) {
      first++;
      continue;
    }
    text += ".." + item(numbers[last], names) + (step == 1 ? "" : "/" + std::to_string(step));
    first = last + 1;
  }
  return text;
}

inline size_t commonPrefix(const std::string &a, const std::string &b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

// Sorted names, with neighbours that share a prefix up to a '_' or '.' as "prefix{a,b}".
inline std::string grouped(Names names) {
  constexpr size_t LongestGroup = 96;
  std::sort(names.begin(), names.end());
  std::string text;
  for (size_t first = 0; first < names.size();) {
    size_t count = 1, prefix = 0, saved = 3, length = names[first].size();
    for (size_t last = first + 1; last < names.size(); last++) {
      size_t common = commonPrefix(names[first], names[last]);
      size_t shared = llvm::StringRef(names[first]).take_front(common).find_last_of("_.") + 1;
      size_t saving = shared * (last - first);
      length += names[last].size() + 1;
      if (shared == 0 || length - saving > LongestGroup)
        break;
      if (saving > saved)
        count = last - first + 1, prefix = shared, saved = saving;
    }
    text += " " + names[first].substr(0, prefix);
    for (size_t index = 0; index < count; index++)
      text += (count == 1 ? "" : index == 0 ? "{" : ",") + names[first + index].substr(prefix);
    text += count == 1 ? "" : "}";
    first += count;
  }
  return text;
}

// Numbers distinct values in order of first appearance.
template <typename Value> struct Numbering {
  std::map<Value, unsigned> numbers;
  std::vector<Value> values;

  unsigned operator()(const Value &value) {
    auto [place, added] = numbers.try_emplace(value, values.size());
    if (added)
      values.push_back(value);
    return place->second;
  }
};

#include "swarmsvm/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>

#include "runtime/buffer.hpp"
#include "runtime/checks.hpp"
#include "runtime/constants.hpp"
#include "runtime/run.hpp"

namespace swarmsvm {
namespace {

constexpr std::size_t kBytesPerPart = 1 << 20;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Zero for a number too small for float64, and NaN for one too large.
double beyond_range(const char* first, const char* end) {
  long double wide = 1;
  std::from_chars(first, end, wide);
  return std::abs(wide) < 1 ? 0 : kNaN;
}

/// Reads whole lines into rows, up to the first bad one.
class LineParser {
 public:
  LibsvmRows parsed{{{}, {0}, {}}, kMaxLibsvmIndex, 0, {}};
  std::size_t lines = 0;
  std::string problem;

  void parse(std::string_view text) {
    const auto pairs = static_cast<std::size_t>(std::ranges::count(text, ':'));
    parsed.rows.values.reserve(pairs);
    parsed.rows.indices.reserve(pairs);
    while (!text.empty() && problem.empty()) {
      std::string_view piece = take_until('\n', text);
      do {  // A carriage return ends a line too, with or without a line feed.
        ++lines;
        std::string_view line = take_until('\r', piece);
        parse_line(take_until('#', line));
      } while (!piece.empty() && problem.empty());
    }
  }

 private:
  static std::string_view take_until(char mark, std::string_view& text) {
    const std::string_view taken = text.substr(0, text.find(mark));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
  }

  void parse_line(std::string_view line) {
    // Files that were joined each bring their own.
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    const char* at = std::to_address(line.begin());
    const char* const end = at + line.size();
    at = std::find_if_not(at, end, is_blank);
    if (at == end) return;
    const char* const word_end = std::find_if(at, end, is_blank);
    if (std::find(at, word_end, ':') == word_end) {
      parsed.labels.append(at, word_end);
      at = word_end;
    }
    parsed.labels += '\n';
    while (problem.empty() && (at = std::find_if_not(at, end, is_blank)) != end)
      at = parse_pair(at, end);
    end_row();
  }

  /// Returns where the pair ends.
  const char* parse_pair(const char* start, const char* end) {
    std::int64_t index = 0;
    double value = 0;
    std::from_chars_result read = std::from_chars(start, end, index);
    bool is_pair = read.ec == std::errc{} && end - read.ptr > 1 && *read.ptr == ':';
    if (is_pair) {
      const char* number = read.ptr + 1;
      if (*number == '+' && end - number > 1 && number[1] != '-') ++number;
      read = std::from_chars(number, end, value);
      is_pair = read.ptr != number && (read.ptr == end || is_blank(*read.ptr));
      if (read.ec == std::errc::result_out_of_range) value = beyond_range(number, read.ptr);
    }
    if (!is_pair) {
      problem = join("has '", shortened({start, std::find_if(start, end, is_blank)}),
                     "', which is not index:value");
    } else if (index < 0 || index > kMaxLibsvmIndex) {
      problem = join("has an index outside 0 to ", kMaxLibsvmIndex);
    } else if (!std::isfinite(value)) {
      problem = "has a value that is not finite";
    }
    parsed.rows.indices.push_back(static_cast<Index>(index));
    parsed.rows.values.push_back(value);
    return read.ptr;
  }

  /// Cut between two characters of UTF-8.
  static std::string_view shortened(std::string_view word) {
    std::size_t size = std::min<std::size_t>(word.size(), 40);
    while (size < word.size() && (static_cast<unsigned char>(word[size]) & 0xc0U) == 0x80) ++size;
    return word.substr(0, size);
  }

  void end_row() {
    const auto first = static_cast<std::size_t>(parsed.rows.row_starts.back());
    const auto indices = std::span(parsed.rows.indices).subspan(first);
    const auto values = std::span(parsed.rows.values).subspan(first);
    parsed.rows.row_starts.push_back(std::ssize(parsed.rows.values));
    if (indices.empty() || !problem.empty()) return;
    if (std::ranges::adjacent_find(indices, std::greater_equal{}) != indices.end()) {
      std::vector<std::pair<Index, double>> pairs(indices.size());
      for (std::size_t k = 0; k < pairs.size(); ++k) pairs[k] = {indices[k], values[k]};
      std::ranges::sort(pairs);
      for (std::size_t k = 0; k < pairs.size(); ++k) std::tie(indices[k], values[k]) = pairs[k];
      if (std::ranges::adjacent_find(indices) != indices.end()) problem = "has an index twice";
    }
    parsed.lowest_index = std::min(parsed.lowest_index, indices.front());
    parsed.highest_index = std::max(parsed.highest_index, indices.back());
  }
};

std::vector<std::string_view> parts_of_whole_lines(std::string_view text) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, std::min(text.find('\n', kBytesPerPart), text.size() - 1) + 1));
    text.remove_prefix(parts.back().size());
  }
  return parts;
}

}  // namespace

LibsvmRows parse_libsvm(std::string_view text, const Execution& execution) {
  const std::vector<std::string_view> parts = parts_of_whole_lines(text);
  std::vector<LineParser> parsers(parts.size());
  Run(execution).parallel_for(parts.size(), [&](std::size_t p, std::size_t /*worker*/) {
    LineParser parser;  // Its neighbours' writes would share its cache lines.
    parser.parse(parts[p]);
    parsers[p] = std::move(parser);
  });
  std::size_t lines = 0;
  std::size_t size = 0;
  for (const LineParser& parser : parsers) {
    lines += parser.lines;
    size += parser.parsed.rows.values.size();
    require(parser.problem.empty(), "line ", lines, " of the LIBSVM text ", parser.problem, ".");
  }
  LibsvmRows all = LineParser().parsed;
  auto& [values, row_starts, indices] = all.rows;
  reserve_huge(values, size);
  reserve_huge(indices, size);
  for (LineParser& parser : parsers) {
    const LibsvmRows part = std::move(parser.parsed);
    for (const std::int64_t end : std::span(part.rows.row_starts).subspan(1))
      row_starts.push_back(std::ssize(values) + end);
    values.insert(values.end(), part.rows.values.begin(), part.rows.values.end());
    indices.insert(indices.end(), part.rows.indices.begin(), part.rows.indices.end());
    all.labels += part.labels;
    all.lowest_index = std::min(all.lowest_index, part.lowest_index);
    all.highest_index = std::max(all.highest_index, part.highest_index);
  }
  if (size == 0) all.lowest_index = all.highest_index = 1;
  return all;
}

void LibsvmRows::renumber(Index first_index, std::size_t columns) {
  require(first_index <= lowest_index, "The LIBSVM text has the index ", lowest_index,
          ", but the columns count from ", first_index, ".");
  std::size_t kept = 0;
  std::size_t k = 0;
  for (std::int64_t& end : rows.row_starts) {
    for (; std::cmp_less(k, end); ++k) {
      if (rows.indices[k] - first_index >= columns) continue;
      rows.indices[kept] = rows.indices[k] - first_index;
      rows.values[kept++] = rows.values[k];
    }
    end = static_cast<std::int64_t>(kept);
  }
  rows.indices.resize(kept);
  rows.values.resize(kept);
  lowest_index -= first_index;
  highest_index -= first_index;
}

std::string format_lines(std::span<const std::string> names, std::span<const Index> labels,
                         std::span<const double> values, char separator) {
  const std::size_t rows = labels.empty() ? values.size() : labels.size();
  const std::size_t width = values.size() / std::max<std::size_t>(rows, 1);
  std::string text;
  std::array<char, 32> digits{};
  for (std::size_t row = 0; row < rows; ++row) {
    if (!labels.empty()) {
      require(labels[row] < names.size(), "There must be a name for every label.");
      (text += names[labels[row]]) += separator;
    }
    for (const double value : values.subspan(row * width, width)) {
      text.append(digits.data(),
                  std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
      text += separator;
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace swarmsvm

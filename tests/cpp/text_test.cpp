#include "swarmsvm/text.hpp"

#include <gtest/gtest.h>

#include <optional>
#include <random>
#include <stdexcept>

#include "data/validation.hpp"

namespace swarmsvm {
namespace {

TEST(Text, RowsAreSortedAndRenumbered) {
  LibsvmRows parsed = parse_libsvm("# title\n+1 3:0.5 1:-2 9:1\r\n\n2:+4\ncat");
  EXPECT_EQ(parsed.labels, "+1\n\ncat\n");
  parsed.renumber(1, 3);
  EXPECT_EQ(parsed.rows.values, (std::vector<double>{-2, 0.5, 4}));
  EXPECT_EQ(parsed.rows.indices, (std::vector<Index>{0, 2, 1}));
  EXPECT_EQ(parsed.rows.row_starts, (std::vector<std::int64_t>{0, 2, 3, 3}));
}

TEST(Text, AnyTextIsRefusedOrGivesValidRows) {
  constexpr std::string_view letters = "0112  ::.e-+#\n\xc3\x80";
  std::mt19937 generator(0);  // NOLINT(*-random-generator-seed): a test must repeat
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    std::vector<char> text(generator() % 12);  // Without a final zero to hide an overrun.
    for (char& c : text) c = letters[generator() % letters.size()];
    std::optional<LibsvmRows> parsed;
    try {
      parsed = parse_libsvm({text.data(), text.size()});
    } catch (const std::invalid_argument&) {
      ++refused;
      continue;
    }
    check_values(parsed->rows.view(parsed->highest_index + 1));
  }
  EXPECT_GT(refused, 500);
  EXPECT_LT(refused, 4500);
}

TEST(Text, LinesHaveANameAndShortValues) {
  const std::vector<std::string> names = {"a", ""};
  const std::vector<Index> labels = {1, 0};
  const std::vector<double> values = {0.1, 1, -2.5, 1e-30};
  EXPECT_EQ(format_lines(names, labels, values, ','), ",0.1,1\na,-2.5,1e-30\n");
  EXPECT_EQ(format_lines(names, labels, {}, ','), "\na\n");
  EXPECT_EQ(format_lines({}, {}, values, ','), "0.1\n1\n-2.5\n1e-30\n");
}

}  // namespace
}  // namespace swarmsvm

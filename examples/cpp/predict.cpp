// Predicts with a model from Python, the command line or C++:  predict MODEL < ROWS
// Each line of ROWS has the model's columns, in order and parted by tabs.
#include <exception>
#include <iostream>
#include <ranges>
#include <string>
#include <string_view>
#include <swarmsvm/swarmsvm.hpp>
#include <vector>

int main(int count, char** arguments) try {
  const swarmsvm::Pipeline model = swarmsvm::load(count > 1 ? arguments[1] : "circle.ssvm");
  std::cout.precision(17);
  for (std::string line; std::getline(std::cin, line);) {
    std::vector<std::string_view> cells;
    for (const auto cell : std::views::split(line, '\t'))
      cells.emplace_back(cell.begin(), cell.end());
    const std::vector<double> values = model.encode(cells);
    const swarmsvm::MatrixView row{values.data(), 1, values.size()};
    if (model.task() == swarmsvm::SvmTask::classification)
      std::cout << model.name_of(model.predict(row)[0]) << '\t';
    std::cout << model.scores(row)[0] << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// The text that LIBSVM's svm_load_model reads.
#include <array>
#include <charconv>
#include <functional>

#include "runtime/checks.hpp"
#include "swarmsvm/files.hpp"

namespace swarmsvm {
namespace {

/// With the fewest digits that give the number back, in every locale.
void append_number(std::string& text, auto number) {
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

template <class List, class Map = std::identity>
void append_line(std::string& text, std::string_view key, const List& values, Map map = {}) {
  if (values.empty()) return;
  text += key;
  for (const auto value : values) append_number(text += ' ', map(value));
  text += '\n';
}

std::string header_of(const SvmSolution& s, const LibsvmOptions& options) {
  constexpr std::array kernels = {"linear", "polynomial", "rbf", "sigmoid", "precomputed"};
  const std::array tasks = {options.is_nu ? "nu_svc" : "c_svc",
                            options.is_nu ? "nu_svr" : "epsilon_svr", "one_class"};
  std::string text = join("svm_type ", tasks.at(static_cast<std::size_t>(s.task)), "\nkernel_type ",
                          kernels.at(static_cast<std::size_t>(s.kernel.type)), "\n");
  const bool is_polynomial = s.kernel.type == KernelType::polynomial;
  const bool has_constant = is_polynomial || s.kernel.type == KernelType::sigmoid;
  if (is_polynomial) append_line(text, "degree", std::array{s.kernel.degree});
  if (has_constant || s.kernel.type == KernelType::rbf)
    append_line(text, "gamma", std::array{s.kernel.gamma});
  if (has_constant) append_line(text, "coef0", std::array{s.kernel.coef0});
  append_line(text, "nr_class", std::array{std::max<std::size_t>(s.classes.size(), 2)});
  append_line(text, "total_sv", std::array{s.support.size()});
  append_line(text, "rho", s.intercepts, std::negate{});
  append_line(text, "label", s.classes, [&](Index label) {
    require(options.labels.empty() || label < options.labels.size(),
            "There must be a number for every label, or none.");
    return options.labels.empty() ? static_cast<int>(label) : options.labels[label];
  });
  append_line(text, "probA", s.sigmoid_slopes);
  append_line(text, "probB", s.sigmoid_offsets);
  if (!s.classes.empty()) append_line(text, "nr_sv", s.support_per_class);
  return text + "SV\n";
}

}  // namespace

void export_libsvm(const SvmModel& model, const std::filesystem::path& path,
                   const LibsvmOptions& options) {
  const SvmSolution& s = model.solution();
  std::string text = header_of(s, options);
  for (std::size_t v = 0; v < s.support.size(); ++v) {
    for (std::size_t at = v; at < s.coefficients.size(); at += s.support.size()) {
      append_number(text, s.coefficients[at]);
      text += ' ';
    }
    if (s.kernel.type == KernelType::precomputed) {
      append_number(text += "0:", s.support[v] + 1);
    } else {
      const DataView::Row row = s.support_view().row(v);
      for (std::size_t k = 0; k < row.values.size(); ++k) {
        if (row.values[k] == 0) continue;
        append_number(text, row.column(k) + 1);
        append_number(text += ':', row.values[k]);
        text += ' ';
      }
    }
    text += '\n';
  }
  write_atomically(path, std::array{std::string_view(text)});
}

}  // namespace swarmsvm

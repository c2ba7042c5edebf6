#include <gtest/gtest.h>
#include <sys/resource.h>

#include <array>
#include <bit>
#include <csignal>
#include <filesystem>
#include <limits>
#include <random>
#include <thread>

#include "stored_samples.hpp"

namespace swarmsvm {
namespace {

namespace fs = std::filesystem;

class Files : public testing::Test {
 protected:
  Files() { fs::create_directories(folder_); }
  ~Files() override { fs::remove_all(folder_); }

  const std::vector<double> values_ = {0.1, 0.2, 1, -0.9, 0.8, 2, 0.5, -0.5, 0};
  const MatrixView x_{values_.data(), 3, 3};
  const std::vector<Pipeline> pipelines_ = samples::small_pipelines();
  const fs::path folder_ =
      fs::temp_directory_path() / ("swarmsvm-" + std::to_string(std::random_device()()));
  const fs::path path_ = folder_ / "model.ssvm";
};

TEST_F(Files, EveryKindComesBackToTheBit) {
  for (const Pipeline& pipeline : pipelines_) {
    save(pipeline, path_);
    const Pipeline loaded = load(path_);
    EXPECT_EQ(loaded.scores(x_), pipeline.scores(x_));
    EXPECT_EQ(loaded.to_bytes(), pipeline.to_bytes());
  }
}

TEST_F(Files, TextRowsAreEncoded) {
  const Pipeline& pipeline = pipelines_[0];
  const std::array<std::string_view, 9> cells = {"+0.1", " 2e-1 ", "u", "?", "",
                                                 "v",    "0",      "0", "w"};
  const double gap = std::numeric_limits<double>::quiet_NaN();
  const std::array<double, 9> expected = {0.1, 0.2, 1, gap, gap, 2, 0, 0, -1};
  EXPECT_EQ(pipeline.scores(MatrixView{pipeline.encode(cells).data(), 3, 3}),
            pipeline.scores(MatrixView{expected.data(), 3, 3}));
  EXPECT_THROW((void)pipeline.encode(0, "1,5"), std::invalid_argument);
  EXPECT_FALSE(pipeline.knows(2, "w"));
}

TEST_F(Files, EveryTruncationAndFlippedBitIsRefused) {
  const std::string bytes = pipelines_[8].to_bytes();
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string changed = bytes;
    changed[at] = static_cast<char>(changed[at] ^ (1 << at % 8));
    EXPECT_THROW((void)Pipeline::from_bytes(changed), std::invalid_argument);
    EXPECT_THROW((void)Pipeline::from_bytes(bytes.substr(0, at)), std::invalid_argument);
  }
}

TEST_F(Files, ChangesBehindARightChecksumAreRefusedOrHarmless) {
  const std::array<std::uint64_t, 9> words = {
      0, 1, 2, 5, 1000, ~0ULL, 1ULL << 63, std::bit_cast<std::uint64_t>(1e308), 0x7ffULL << 52};
  std::mt19937 random(0);  // NOLINT(bugprone-random-generator-seed)
  for (const Pipeline& pipeline : pipelines_) {
    std::size_t used = 0;
    for (int trial = 0; trial < 600; ++trial) {
      std::string bytes = pipeline.to_bytes();
      std::memcpy(&bytes[random() % (bytes.size() - 8)], &words.at(random() % words.size()),
                  trial % 2 == 0 ? 8 : 1);
      used += static_cast<std::size_t>(samples::load_and_use(samples::resealed(bytes)));
    }
    EXPECT_GT(used, 0);
    EXPECT_LT(used, 600);
  }
}

TEST_F(Files, AClaimedWidthCostsNothingUntilSuchRowsCome) {
  SvmSolution solution = std::get<SvmModel>(pipelines_[2].parts().model).solution();
  solution.features = std::size_t{1} << 30;
  save(SvmModel(solution), path_);
  EXPECT_THROW((void)load(path_).scores(x_), std::invalid_argument);
}

TEST_F(Files, AFailedSaveLeavesTheOldFile) {
  save(pipelines_[0], path_);
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{100, limit.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  EXPECT_THROW(save(pipelines_[1], path_), fs::filesystem_error);
  setrlimit(RLIMIT_FSIZE, &limit);
  EXPECT_EQ(load(path_).to_bytes(), pipelines_[0].to_bytes());
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 1);
}

TEST_F(Files, SavingKeepsALinkAndThePermissions) {
  save(pipelines_[0], path_);
  fs::permissions(path_, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path_, folder_ / "link");
  save(pipelines_[1].parts().model, folder_ / "link");
  EXPECT_TRUE(load(path_).parts().labels.empty());
  EXPECT_EQ(fs::status(path_).permissions() & fs::perms::others_read, fs::perms::none);
}

TEST_F(Files, ThreadsShareAModelFromItsFirstPrediction) {
  for (const Pipeline& pipeline : pipelines_) {
    const Pipeline fresh = Pipeline::from_bytes(pipeline.to_bytes());
    std::array<std::vector<double>, 4> scores;
    {
      std::vector<std::jthread> threads;
      threads.reserve(scores.size());
      for (auto& own : scores) threads.emplace_back([&] { own = fresh.scores(x_); });
    }
    for (const auto& own : scores) EXPECT_EQ(own, pipeline.scores(x_));
  }
}

}  // namespace
}  // namespace swarmsvm

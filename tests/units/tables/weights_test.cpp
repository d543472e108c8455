#include <gmock/gmock.h>

#include <bit>
#include <random>

#include "plan/scale/scale_filter.hpp"
#include "tables/tables.hpp"

namespace clvideo {
namespace {

using testing::ElementsAre;
using Signal = std::vector<double>;

Signal filtered(const Weights& weights, const Signal& signal) {
  Signal result(weights.size());
  for (int output = 0; output < weights.size(); ++output) {
    int at = weights.sources(output).begin;
    for (const float tap : weights.taps(output)) result[output] += tap * signal.at(at++);
  }
  return result;
}

// As kernels/tile.cl reads the words, which here do not start their buffer.
Signal filtered_by_words(const BlockTable& table, const Signal& signal) {
  std::vector<uint32_t> buffer(8);
  table.append_words(buffer);
  const std::vector<uint32_t> words(buffer.begin() + 8, buffer.end());
  Signal result(table.outputs());
  for (size_t output = 0; output < result.size(); ++output) {
    const size_t first = words.at(output / 4 * 4);
    const size_t weights = words.at(output / 4 * 4 + 1);
    const auto skip = static_cast<int>(words.at(output / 4 * 4 + 2) >> 8 * (output % 4) & 255);
    const auto taps = static_cast<int>(words.at(output / 4 * 4 + 3));
    EXPECT_LE(skip + taps, table.span());
    for (int k = skip; k < skip + taps; ++k) {
      result[output] +=
          std::bit_cast<float>(words.at(4 * (weights + k) + output % 4)) * signal.at(first + k);
    }
  }
  return result;
}

class RandomWeights : public testing::Test {
 protected:
  int below(int limit) { return static_cast<int>(random_() % limit); }

  Weights scaling(int from, int to) {
    const double step = (below(2) == 0 ? 1.0 : -1.0) * from / to;
    return scale_weights({.method = static_cast<ScaleMethod>(below(10)), .antialias = below(3) > 0},
                         {(step < 0 ? from : 0) + step / 2 - 0.5, step, to, {0, from}});
  }

  Signal noise(int count) {
    Signal signal(count);
    for (double& value : signal) value = below(256);
    return signal;
  }

 private:
  std::mt19937 random_{1};
};

TEST(Weights, AreNormalisedAndTrimmed) {
  Weights weights({0, 9}, Edge::repeat);
  weights.append(2, std::array{0.0, 1.0, 3.0, 1e-15});
  EXPECT_EQ(weights.sources(0), (Range{3, 5}));
  EXPECT_THAT(std::vector(weights.taps(0).begin(), weights.taps(0).end()), ElementsAre(0.25, 0.75));
}

TEST(Weights, FoldBackAtTheirWindow) {
  const Signal signal{0, 0, 8, 16, 32};
  const auto at_the_edge = [&](Edge edge) {
    Weights weights({2, 5}, edge);
    weights.append(0, std::array{1.0, 1.0, 1.0, 1.0});
    weights.append(4, std::array{1.0, 1.0, 2.0});
    return filtered(weights, signal);
  };
  EXPECT_THAT(at_the_edge(Edge::repeat), ElementsAre((8 + 8 + 8 + 16) / 4, 32));
  EXPECT_THAT(at_the_edge(Edge::mirror),
              ElementsAre((16 + 8 + 8 + 16) / 4, (32 + 32 + 2 * 16) / 4));
}

TEST(Weights, MayNotBeShiftedOutOfTheirWindow) {
  Weights weights({0, 3}, Edge::mirror);
  weights.append(0, std::array{1.0, 1.0});
  weights.append_shifted();
  EXPECT_THAT(filtered(weights, {2, 4, 8}), ElementsAre(3, 6));
  EXPECT_THROW(weights.append_shifted(), std::logic_error);
}

TEST_F(RandomWeights, ComposeToWhatTheyDoInTurn) {
  for (int round = 0; round < 200; ++round) {
    const Signal signal = noise(1 + below(60));
    const Weights first = scaling(static_cast<int>(signal.size()), 1 + below(60));
    const Weights second = scaling(first.size(), 1 + below(60));
    ASSERT_THAT(
        filtered(composed(first, second), signal),
        testing::Pointwise(testing::DoubleNear(1e-3), filtered(second, filtered(first, signal))));
  }
}

TEST_F(RandomWeights, KeepTheirMeaningAsBlocks) {
  for (int round = 0; round < 500; ++round) {
    const Signal signal = noise(1 + below(90));
    const Weights weights = scaling(static_cast<int>(signal.size()), 1 + below(90));
    const StoredBlocks table(weights);
    ASSERT_THAT(filtered(table.weights(), signal),
                testing::Pointwise(testing::DoubleNear(1e-3), filtered(weights, signal)));
    ASSERT_THAT(filtered_by_words(table, signal),
                testing::Pointwise(testing::DoubleNear(1e-9), filtered(weights, signal)));
    for (int output = 0; output < table.outputs(); ++output)
      ASSERT_TRUE(table.sources({output, output + 1}).contains(weights.sources(output)));
  }
}

TEST(StoredBlocks, StoresARepeatingBlockOnce) {
  const StoredBlocks table(scale_weights({}, {0.25, 1.5, 400, {0, 600}}));
  std::vector<uint32_t> words;
  table.append_words(words);
  // A header for each block; then the first block, the last, and one for all between.
  EXPECT_EQ(words.size(), 4 * 100 + 3 * kBlockOutputs * table.span());
  EXPECT_EQ(table.advance(), 6);
}

TEST(StoredBlocks, FindsWhereItDecimates) {
  const auto decimation = [](double step, int outputs) {
    const Range window{0, static_cast<int>(step * outputs)};
    return StoredBlocks(scale_weights({}, {(step - 1) / 2, step, outputs, window})).decimation();
  };
  // The first output and the last reach past the edge.
  for (const int factor : {2, 3, 8}) {
    EXPECT_EQ(decimation(factor, 101).factor, factor);
    EXPECT_EQ(decimation(factor, 101).outputs, (Range{1, 100}));
  }
  for (const double step : {0.5, 1.0, 1.5, 2.01, 2.5})
    EXPECT_TRUE(decimation(step, 100).outputs.empty()) << step;
  EXPECT_TRUE(decimation(2, 1).outputs.empty());

  // Nearest neighbours at a ratio close to 2 are two apart for long stretches.
  Weights nearest({0, 2100}, Edge::repeat);
  for (int output = 0; output < 1030; ++output) nearest.append_copy(output * 2020 / 1000);
  EXPECT_TRUE(StoredBlocks(nearest).decimation().outputs.empty());
}

TEST(FetchTable, BlendsPairsOfTaps) {
  Weights weights({0, 9}, Edge::repeat);
  weights.append(2, std::array{1.0, 3.0, 3.0, 1.0});
  const FetchesPtr table = FetchTable::of(weights, true);
  std::vector<uint32_t> words;
  table->append_words(words);
  EXPECT_EQ(words, (std::vector{std::bit_cast<uint32_t>(3.25F), std::bit_cast<uint32_t>(0.5F),
                                std::bit_cast<uint32_t>(4.75F), std::bit_cast<uint32_t>(0.5F)}));
  EXPECT_TRUE(table->is_wide());
  EXPECT_TRUE(pairs_at_sixteenths(weights));
  EXPECT_EQ(FetchTable::of(weights, false), nullptr);
  weights.append(0, std::array{1.0, 2.0});
  EXPECT_FALSE(pairs_at_sixteenths(weights));
}

}  // namespace
}  // namespace clvideo

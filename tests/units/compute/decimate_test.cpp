// Which scalings take kernels/decimate_cpu.cl.
#include "support/accuracy.hpp"
#include "support/reference.hpp"
#include "units/elements/plan_runner.hpp"

namespace clvideo {
namespace {

// A table with one misplaced block, which only a kernel that goes by the decimation never reads.
class DamagedBlocks final : public BlockTable {
 public:
  explicit DamagedBlocks(const BlockTable& table) : table_(table) {
    outputs_ = table.outputs();
    span_ = table.span();
    advance_ = table.advance();
    decimation_ = table.decimation();
    window_ = table.sources({0, outputs_});
  }

  Weights weights() const override { return table_.weights(); }
  void append_words(std::vector<uint32_t>& words) const override {
    const size_t third_header = words.size() + 8;
    table_.append_words(words);
    ++words[third_header];
  }

 private:
  const BlockTable& table_;
};

class Decimate : public PlanRunner {
 protected:
  bool is_right_with_damaged_tables(const char* format, Size input, Size output) {
    const Source source(test::Image::noise(test::raw_caps(format, input.width, input.height)));
    const Picture& from = source.stream.picture;
    const Stream to = stream_of(test::raw_caps(format, output.width, output.height));
    BlurFilters filters;
    Plan plan = plan_scale({from, to.picture, onto_all_of(from, to.picture)}, filters);
    for (Pass& pass : plan.passes) {
      for (Resample::Job& job : std::get<Resample>(pass.operation).jobs) {
        const auto damaged = std::make_shared<DamagedBlocks>(*job.x);
        plan.tables.push_back(damaged);
        job.x = damaged.get();
      }
    }
    const BufferPtr result = run(std::move(plan), {source.frame()}, to, to.picture);
    return is_within(test::Limit::filtered, test::Image::from_buffer(result.get(), to.info),
                     test::exact_scale(source.image, to.info));
  }

  bool ran_on_a_cpu() const {
    return gst_structure_get_string(stats().get(), "device-type") == std::string("cpu");
  }
};
INSTANTIATE_TEST_SUITE_P(Paths, Decimate, testing::Values("svm", "buffer"),
                         [](const auto& path) { return std::string(path.param); });

TEST_P(Decimate, TakesFactorsUpToFourOnACpu) {
  for (const char* format : {"NV12", "P010_10LE", "RGBA"}) {
    for (const int factor : {2, 3, 4}) {
      const bool is_right =
          is_right_with_damaged_tables(format, {82 * factor, 8 * factor}, {82, 8});
      EXPECT_EQ(is_right, ran_on_a_cpu()) << format << " by " << factor;
    }
  }
}

TEST_P(Decimate, OtherRatiosReadEveryBlock) {
  for (const int width : {123, 205, 410})
    EXPECT_FALSE(is_right_with_damaged_tables("GRAY8", {width, 16}, {82, 8})) << width;
}

}  // namespace
}  // namespace clvideo

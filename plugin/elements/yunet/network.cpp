#include "elements/yunet/network.hpp"

#include <opencv2/dnn.hpp>
#include <stdexcept>

namespace clvideo {
namespace {

// The model misses faces of some hundred pixels, above all in profile, so it also looks at smaller
// copies of the picture.
constexpr std::array kShrinkFactors{1, 3, 8};
constexpr std::array kStrides{8, 16, 32};
// Boxes with more than this in common are of one face.
constexpr double kSameFace = 0.3;

// Planes of B, G and R from 0 to 255, padded with black to whole strides.
void fill_input(cv::Mat& input, const RgbPicture& picture, int factor) {
  const Size size{divide_up(picture.size.width, factor), divide_up(picture.size.height, factor)};
  const std::array shape{1, 3, round_up(size.height, kStrides.back()),
                         round_up(size.width, kStrides.back())};
  input.create(shape.size(), shape.data(), CV_32F);
  input.setTo(0);
  const float weight = 1.0F / static_cast<float>(factor * factor);
  for (int y = 0; y < picture.size.height; ++y) {
    const uint8_t* row = picture.pixels + ptrdiff_t{y} * picture.stride;
    for (int channel = 0; channel < 3; ++channel) {
      auto* sums = input.ptr<float>(0, 2 - channel, y / factor);
      for (int x = 0; x < picture.size.width; ++sums) {
        int sum = 0;
        for (const int end = std::min(x + factor, picture.size.width); x < end; ++x)
          sum += row[3 * x + channel];
        *sums += weight * static_cast<float>(sum);
      }
    }
  }
}

std::vector<Face> without_repeats(std::vector<Face> faces) {
  std::ranges::sort(faces, std::greater(), &Face::score);
  std::vector<Face> kept;
  for (const Face& face : faces) {
    const auto is_same = [&](const Face& surer) {
      const double common = face.box.within(surer.box).area();
      return common > kSameFace * (face.box.area() + surer.box.area() - common);
    };
    if (std::ranges::none_of(kept, is_same)) kept.push_back(face);
  }
  return kept;
}

}  // namespace

// Each has a network of its own, because a change of size makes OpenCV allocate all layers again.
class YuNet::Scale {
 public:
  Scale(const std::string& path, int factor)
      : network_(cv::dnn::readNetFromONNX(path)), factor_(factor) {
    for (const int stride : kStrides) {
      for (const char* output : {"cls_", "obj_", "bbox_"})
        outputs_.push_back(output + std::to_string(stride));
    }
  }

  void find(const RgbPicture& picture, double least_score, std::vector<Face>& faces) {
    fill_input(input_, picture, factor_);
    network_.setInput(input_);
    std::vector<cv::Mat> results;
    network_.forward(results, outputs_);
    for (size_t level = 0; level < kStrides.size(); ++level) {
      const int columns = input_.size[3] / kStrides[level];
      const size_t cells = size_t{1} * columns * (input_.size[2] / kStrides[level]);
      const auto values = [&](size_t output, size_t each) {
        const cv::Mat& result = results.at(3 * level + output);
        if (result.type() != CV_32F || result.total() != cells * each)
          throw std::runtime_error("its outputs have other sizes than YuNet's");
        return result.ptr<float>();
      };
      const float* classes = values(0, 1);
      const float* objects = values(1, 1);
      const float* boxes = values(2, 4);
      const double step = kStrides[level] * factor_;
      for (size_t cell = 0; cell < cells; ++cell) {
        const double score = std::sqrt(classes[cell] * objects[cell]);
        if (!(score >= least_score)) continue;
        const float* box = boxes + 4 * cell;
        const auto [row, column] = std::div(static_cast<int>(cell), columns);
        const Box centre{(column + double{box[0]}) * step, (row + double{box[1]}) * step};
        faces.push_back(
            {centre.grown(std::exp(box[2]) * step / 2, std::exp(box[3]) * step / 2), score});
      }
    }
  }

 private:
  cv::dnn::Net network_;
  int factor_;
  std::vector<std::string> outputs_;
  cv::Mat input_;
};

YuNet::YuNet(const std::string& path) {
  for (const int factor : kShrinkFactors) scales_.emplace_back(path, factor);
  // Another model loads as well, and fails only when it runs.
  const std::array<uint8_t, 3> black{};
  faces_in({black.data(), {1, 1}, 3}, 1);
}

YuNet::~YuNet() = default;

std::vector<Face> YuNet::faces_in(const RgbPicture& picture, double least_score) {
  std::vector<Face> faces;
  for (Scale& scale : scales_) scale.find(picture, least_score, faces);
  return without_repeats(std::move(faces));
}

}  // namespace clvideo

#pragma once

#include "picture/picture.hpp"

namespace clvideo {

inline Picture gray(int width, int height) {
  return {.format = {.components = {Component{}}}, .size = {width, height}};
}

inline Picture nv12(int width, int height) {
  const Component u{.plane = 1, .offset = 0, .step = 2, .sub_x = 2, .sub_y = 2};
  const Component v{.plane = 1, .offset = 1, .step = 2, .sub_x = 2, .sub_y = 2};
  return {.format = {.model = ColorModel::yuv, .components = {Component{}, u, v}},
          .size = {width, height},
          .color = {.full_range = false}};
}

inline Picture rgba(int width, int height) {
  Picture picture{.format = {.model = ColorModel::rgb, .has_alpha = true}, .size = {width, height}};
  for (int channel = 0; channel < 4; ++channel)
    picture.format.components.at(channel) = Component{.offset = channel, .step = 4};
  return picture;
}

}  // namespace clvideo

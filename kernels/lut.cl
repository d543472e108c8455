// Looks colours up in a Lut of plugin/tables/lut.hpp: two stages, and then their entries.

typedef global const struct LutStage* Stage;

// Returns the point before `v`, and leaves in `v` how far on it lies.
INLINE Ints point_before(Stage stage, int channel, Run* v) {
  Run place =
      fmin(fmax(*v * stage->gain[channel] + stage->bias[channel], 0.0f), stage->points - 1.0f);
  Ints point = min(TO_INTS(place), (Ints)(stage->points - 2));
  *v = place - TO_RUN(point);
  return point;
}

INLINE void through_curves(Stage stage, global const float* entries, Run* v) {
  UNROLLED for (int c = 0; c < 3; ++c) {
    Ints point = point_before(stage, c, v + c);
    Run before, after;
    UNROLLED for (int i = 0; i < RUN; ++i) {
      FLOAT_AT(before, i) = entries[4 * INT_AT(point, i) + c];
      FLOAT_AT(after, i) = entries[4 * INT_AT(point, i) + 4 + c];
    }
    v[c] = before + v[c] * (after - before);
  }
}

// The tetrahedron leads from a cell's first corner to its last, along the axes in the order of
// their fractions.
INLINE void through_cube(Stage stage, global const float4* entries, Run* v) {
  Ints red = 1, green = stage->points, blue = green * green;
  Ints first = point_before(stage, 0, v) + green * point_before(stage, 1, v + 1) +
               blue * point_before(stage, 2, v + 2);
  Run most = fmax(fmax(v[0], v[1]), v[2]), least = fmin(fmin(v[0], v[1]), v[2]);
  Run middle = v[0] + v[1] + v[2] - most - least;
  Ints last = first + red + green + blue;
  // Oclgrind mishandles these as conditional expressions.
  Ints second = first + select(select(blue, green, v[1] == most), red, v[0] == most);
  Ints third = last - select(select(red, green, v[1] == least), blue, v[2] == least);
  UNROLLED for (int i = 0; i < RUN; ++i) {
    float a = FLOAT_AT(most, i), b = FLOAT_AT(middle, i), c = FLOAT_AT(least, i);
    float4 color = (1.0f - a) * entries[INT_AT(first, i)] + (a - b) * entries[INT_AT(second, i)] +
                   (b - c) * entries[INT_AT(third, i)] + c * entries[INT_AT(last, i)];
    FLOAT_AT(v[0], i) = color.x;
    FLOAT_AT(v[1], i) = color.y;
    FLOAT_AT(v[2], i) = color.z;
  }
}

INLINE void look_up_color(global const uint* lut, Run* v) {
  Stage curves = (Stage)lut, cube = curves + 1;
  global const float4* entries = (global const float4*)(cube + 1);
  if (curves->points > 0) through_curves(curves, (global const float*)entries, v);
  if (cube->points > 0) through_cube(cube, entries + curves->points, v);
  UNROLLED for (int c = 0; c < 3; ++c) v[c] = saturated(v[c]);
}

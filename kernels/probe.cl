// Reads an image as sample.cl does, so that the host can see how finely the sampler blends. It
// stands alone, because every file that a program takes adds to the time to build it.
kernel void probe(read_only image2d_t image, global float4* spots) {
  const sampler_t linear_sampler =
      CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
  spots[get_global_id(0)] = read_imagef(image, linear_sampler, spots[get_global_id(0)].xy);
}

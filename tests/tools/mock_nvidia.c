/* Stands in for NVIDIA's OpenCL library, which the tool only has to find. */
int mock_nvidia;

// The header stands alone as strict C++17, and no holder can release a thing twice.
#include <gst/clvideo/clvideo.hpp>
#include <type_traits>

using namespace gst::clvideo;

static_assert(__cplusplus == 201703L);
static_assert(std::is_copy_constructible_v<Context>);
static_assert(std::is_nothrow_move_constructible_v<Frame> && !std::is_copy_constructible_v<Frame>);
static_assert(!std::is_move_constructible_v<Access>);
static_assert(std::is_base_of_v<std::exception, Error>);

#pragma once

#include <gst/gst.h>

#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

namespace clvideo {

// An element's property values, which any thread may set while another streams.
class Properties {
  using Values = std::map<std::string_view, GValue>;

 public:
  // Every writable property that the class adds to GstBaseTransform's, at its default.
  explicit Properties(GObjectClass* klass);
  ~Properties();
  Properties(const Properties&) = delete;
  Properties& operator=(const Properties&) = delete;

  void set(std::string_view name, const GValue* value);
  void get(std::string_view name, GValue* value) const;

  // Holds the lock, so that the values read through it belong together.
  class Reader {
   public:
    bool flag(std::string_view name) const { return g_value_get_boolean(at(name)) != FALSE; }
    int integer(std::string_view name) const { return g_value_get_int(at(name)); }
    unsigned natural(std::string_view name) const { return g_value_get_uint(at(name)); }
    double number(std::string_view name) const { return g_value_get_double(at(name)); }
    std::string string(std::string_view name) const;
    template <typename Enum>
    Enum choice(std::string_view name) const {
      return static_cast<Enum>(g_value_get_enum(at(name)));
    }

   private:
    friend class Properties;
    explicit Reader(const Properties& properties)
        : lock_(properties.mutex_), values_(properties.values_) {}
    const GValue* at(std::string_view name) const { return &values_.at(name); }

    std::lock_guard<std::mutex> lock_;
    const Values& values_;
  };
  Reader read() const { return Reader(*this); }

 private:
  mutable std::mutex mutex_;
  Values values_;
};

constexpr auto kLive = static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                                +GST_PARAM_MUTABLE_PLAYING);
constexpr auto kControllable = static_cast<GParamFlags>(kLive | +GST_PARAM_CONTROLLABLE);
constexpr auto kReadOnly = static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

struct Choice {
  const char* nick;
  const char* description;
};
// Numbered from 0, in order.
GType register_enum(const char* name, std::initializer_list<Choice> choices);

GParamSpec* premultiply_property();

}  // namespace clvideo

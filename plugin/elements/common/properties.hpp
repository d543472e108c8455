#pragma once

#include <gst/gst.h>

#include <any>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "elements/common/settings.hpp"

namespace clvideo {

// An element's property values, which any thread may set while another streams.
class Properties {
 public:
  // Reads values by name, for the one function of each element that makes its Settings.
  class Reader {
   public:
    bool was_set(std::string_view name) const { return properties_.parsed_.contains(name); }
    bool flag(std::string_view name) const { return g_value_get_boolean(at(name)) != FALSE; }
    int integer(std::string_view name) const { return g_value_get_int(at(name)); }
    unsigned natural(std::string_view name) const { return g_value_get_uint(at(name)); }
    double number(std::string_view name) const { return g_value_get_double(at(name)); }
    std::string string(std::string_view name) const;
    template <typename Enum>
    Enum choice(std::string_view name) const {
      return static_cast<Enum>(g_value_get_enum(at(name)));
    }
    // What was set together with the value, or else an empty one.
    template <typename Parsed>
    Parsed parsed(std::string_view name) const {
      const auto found = properties_.parsed_.find(name);
      return found != properties_.parsed_.end() ? std::any_cast<Parsed>(found->second) : Parsed{};
    }

   private:
    friend class Properties;
    explicit Reader(const Properties& properties) : properties_(properties) {}
    const GValue* at(std::string_view name) const { return &properties_.values_.at(name); }

    const Properties& properties_;
  };
  using ReadSettings = std::unique_ptr<Settings> (*)(const Reader&);

  // Every writable property that the class adds to GStreamer's base class, at its default.
  // `read_own` is null for an element that has only the common ones.
  Properties(GObjectClass* klass, ReadSettings read_own);
  ~Properties();
  Properties(const Properties&) = delete;
  Properties& operator=(const Properties&) = delete;

  // `name` is the GParamSpec's own.
  void set(std::string_view name, const GValue* value, std::any parsed = {});
  void get(std::string_view name, GValue* value) const;
  // The same one until a property is set.
  SettingsPtr snapshot() const;

 private:
  ReadSettings read_own_;
  mutable std::mutex mutex_;
  std::map<std::string_view, GValue> values_;
  std::map<std::string_view, std::any> parsed_;  // for each that has been set
  mutable SettingsPtr snapshot_;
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

std::vector<GParamSpec*> common_properties();
GParamSpec* premultiply_property();

}  // namespace clvideo

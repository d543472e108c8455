#include "benchmark/report.hpp"

#include <glib.h>

#include <array>
#include <iomanip>
#include <set>
#include <sstream>
#include <utility>

#include "pipeline/holders.hpp"

namespace clvideo::bench {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 10> kColumns{
    {{"fps", "fps"},
     {"cpu_us", "CPU µs"},
     {"median_us", "median µs"},
     {"p99_us", "p99 µs"},
     {"kernel_us", "kernel µs"},
     {"copies", "copies"},
     {"first_ms", "first ms"},
     {"builds", "builds"},
     {"host_mb", "host MB"},
     {"device_mb", "device MB"}}};

std::string rounded(double value) {
  std::ostringstream out;
  out << std::fixed << std::setprecision(value > 0 && value < 100 ? 1 : 0) << value;
  return out.str();
}

bool is_ours(const Result& result) {
  return std::set<std::string>{"svm", "image", "buffer"}.contains(result.contender) ||
         result.contender.starts_with("auto");
}

}  // namespace

void print_table_head(std::ostream& out) {
  out << "| case | run | path |";
  for (const auto& [key, title] : kColumns) out << ' ' << title << " |";
  out << "\n|---|---|---|";
  for (size_t i = 0; i < kColumns.size(); ++i) out << "--:|";
  out << '\n' << std::flush;
}

void print_row(std::ostream& out, const Result& result) {
  out << "| " << result.case_name << " | " << result.contender << " | "
      << result.figures.memory_path << " |";
  for (const auto& [key, title] : kColumns) {
    out << ' ' << (result.figures.contains(key) ? rounded(result.figures.at(key)) + " |" : "|");
  }
  out << '\n' << std::flush;
}

void write_json(std::ostream& out, const std::string& device, std::span<const Result> results) {
  out << "{\"device\": " << std::quoted(device) << ", \"results\": [";
  for (const Result& result : results) {
    out << (&result == results.data() ? "\n" : ",\n")
        << "  {\"case\": " << std::quoted(result.case_name)
        << ", \"run\": " << std::quoted(result.contender);
    if (!result.figures.memory_path.empty())
      out << ", \"path\": " << std::quoted(result.figures.memory_path);
    for (const auto& [key, value] : result.figures)
      out << ", " << std::quoted(key) << ": " << value;
    out << '}';
  }
  out << "\n]}\n";
}

void write_chart(std::ostream& out, const std::string& device, std::span<const Result> results) {
  std::map<std::string, double> fastest;
  std::set<std::string> contested;
  for (const Result& result : results) {
    fastest[result.case_name] = std::max(fastest[result.case_name], result.figures.at("fps"));
    if (!is_ours(result) && result.contender != kCopyLimit) contested.insert(result.case_name);
  }
  std::ostringstream body;
  int y = 20;
  const auto label = [&](double x, const std::string& words, const char* style) {
    body << "<text x='" << x << "' y='" << y << "' " << style << '>'
         << StringPtr(g_markup_escape_text(words.c_str(), -1)).get() << "</text>\n";
  };
  label(8, "Frames a second on " + device, "font-size='14'");
  std::string heading;
  for (const Result& result : results) {
    if (!contested.contains(result.case_name)) continue;
    if (std::exchange(heading, result.case_name) != result.case_name) {
      y += 24;
      label(8, heading, "font-weight='bold'");
    }
    y += 13;
    const double length = 440 * result.figures.at("fps") / fastest[heading];
    const char* peer_color = result.contender == kCopyLimit ? "#ccc" : "#777";
    label(140, result.contender, "text-anchor='end'");
    body << "<rect x='146' y='" << y - 9 << "' width='" << length << "' height='10' fill='"
         << (is_ours(result) ? "#1668c7" : peer_color) << "'/>\n";
    label(150 + length, rounded(result.figures.at("fps")), "");
  }
  out << "<svg xmlns='http://www.w3.org/2000/svg' width='640' height='" << y + 12
      << "' font-family='sans-serif' font-size='11'>\n<rect width='100%' height='100%' "
         "fill='white'/>\n"
      << body.str() << "</svg>\n";
}

}  // namespace clvideo::bench

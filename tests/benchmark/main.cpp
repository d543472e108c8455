// Measures each case in a process of its own, so that memory is its own and a peer cannot take the
// rest down.
#include <gst/gst.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iostream>
#include <regex>
#include <sstream>

#include "benchmark/report.hpp"
#include "gst/clvideo/clvideo.hpp"

namespace clvideo::bench {
namespace {

// Enough to build kernels, or to encode a clip.
constexpr int kPatienceSeconds = 60;

struct Options {
  gchar* only = nullptr;
  gchar* json = nullptr;
  gchar* chart = nullptr;
  gchar* child = nullptr;
  double seconds = 1;
};

Options parse_options(int argc, char** argv) {
  Options options;
  const std::array<GOptionEntry, 6> entries{{
      {"only", 0, 0, G_OPTION_ARG_STRING, &options.only, "Run only what matches, as CASE/RUN",
       "REGEX"},
      {"seconds", 0, 0, G_OPTION_ARG_DOUBLE, &options.seconds, "Time for each rate (1)", "SECONDS"},
      {"json", 0, 0, G_OPTION_ARG_FILENAME, &options.json, "Also write the figures as JSON",
       "FILE"},
      {"chart", 0, 0, G_OPTION_ARG_FILENAME, &options.chart, "Also draw them as SVG", "FILE"},
      {"child", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &options.child, nullptr, nullptr},
      {},
  }};
  g_autoptr(GOptionContext) parser = g_option_context_new("- times clvideo beside its peers");
  g_option_context_add_main_entries(parser, entries.data(), nullptr);
  g_option_context_add_group(parser, gst_init_get_option_group());
  g_autoptr(GError) error = nullptr;
  if (g_option_context_parse(parser, &argc, &argv, &error) == FALSE)
    throw std::runtime_error(error->message);
  return options;
}

template <typename Visit>
void for_each_run(const Visit& visit) {
  for (const Case& what : all_cases()) {
    if (what.is_fed() && !what.cold && what.batch == 0)
      visit(what, Contender{kCopyLimit}, what.name + "/" + kCopyLimit);
    for (const Contender& who : what.contenders()) visit(what, who, what.name + "/" + who.name);
  }
}

// Each driver's way to turn its cache of kernels off.
void disable_caches() {
  for (const auto& [variable, value] : {std::pair("CUDA_CACHE_DISABLE", "1"),
                                        {"POCL_KERNEL_CACHE", "0"},
                                        {"NEO_CACHE_PERSISTENT", "0"},
                                        {"MESA_SHADER_CACHE_DISABLE", "true"},
                                        {"AMD_COMGR_CACHE", "0"}}) {
    g_setenv(variable, value, TRUE);
  }
}

void run_child(const Options& options) {
  alarm(static_cast<unsigned>(kPatienceSeconds + 10 * options.seconds));
  for_each_run([&](const Case& what, const Contender& who, const std::string& name) {
    if (name != options.child) return;
    if (what.cold) disable_caches();
    const Figures figures = who.pipeline.empty() ? measure_copy_limit(what, options.seconds / 2)
                                                 : measure(what, who, options.seconds);
    std::cout << figures.memory_path << '\n';
    for (const auto& [key, value] : figures) std::cout << key << ' ' << value << '\n' << std::flush;
    // Decoders are still running.
    if (what.is_decoded()) _exit(0);
  });
}

Figures figures_from_child(const std::string& name, double seconds) {
  std::array<std::string, 3> words{"/proc/self/exe", "--child=" + name,
                                   "--seconds=" + std::to_string(seconds)};
  std::array<gchar*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  g_autofree gchar* output = nullptr;
  g_autofree gchar* complaint = nullptr;
  int status = 0;
  g_spawn_sync(nullptr, arguments.data(), nullptr, G_SPAWN_DEFAULT, nullptr, nullptr, &output,
               &complaint, &status, nullptr);
  Figures figures;
  std::istringstream lines(output != nullptr ? output : "");
  std::getline(lines, figures.memory_path);
  for (std::string key; lines >> key;) lines >> figures[key];
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
    std::cerr << name << " did not end, and was stopped.\n";
  } else if (!figures.contains("fps")) {
    std::cerr << name << " did not run: " << (complaint != nullptr ? g_strstrip(complaint) : "")
              << '\n';
  }
  return figures;
}

void run_all(const Options& options) {
  const std::string device = gst::clvideo::Context().device_name();
  g_autofree gchar* version = gst_version_string();
  std::cout << device << ", " << version << ", " << g_get_num_processors() << " CPU cores\n\n";
  print_table_head(std::cout);
  const std::regex wanted(options.only != nullptr ? options.only : "");
  std::vector<Result> results;
  for_each_run([&](const Case& what, const Contender& who, const std::string& name) {
    if (!std::regex_search(name, wanted)) return;
    Figures figures = figures_from_child(name, options.seconds);
    const auto copy = std::ranges::find(results, kDeviceCopy, &Result::case_name);
    if (copy != results.end() && figures.contains("kernel_us"))
      figures["copies"] = figures["kernel_us"] / copy->figures["kernel_us"];
    if (figures.contains("fps"))
      print_row(std::cout, results.emplace_back(Result{what.name, who.name, std::move(figures)}));
  });
  if (results.empty())
    throw std::runtime_error("Nothing ran. Check --only, and that GStreamer finds the plugin.");
  for (const auto& [path, write] :
       {std::pair(options.json, &write_json), {options.chart, &write_chart}}) {
    if (path == nullptr) continue;
    std::ofstream file(path);
    write(file, device, results);
    if (!file.flush())
      throw std::runtime_error(std::string("Cannot write ") + path + ". Check its folder.");
  }
}

}  // namespace
}  // namespace clvideo::bench

int main(int argc, char** argv) {
  using namespace clvideo::bench;
  try {
    const Options options = parse_options(argc, argv);
    if (options.child != nullptr) {
      run_child(options);
    } else {
      run_all(options);
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

// in_cpp INPUT OUTPUT optimizes a module for size and strips it, as an engine's code would.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <thread>
#include <wavewise.hpp>

#define CHECK(condition) ((condition) ? (void)0 : (std::fprintf(stderr, "line %d: %s\n", __LINE__, #condition), std::exit(1)))

int main(int, char **argv) {
    std::ifstream file(argv[1], std::ios::binary | std::ios::ate);
    std::vector<uint32_t> input(static_cast<size_t>(file.tellg()) / 4), plain, other;
    file.seekg(0).read(reinterpret_cast<char *>(input.data()), input.size() * 4);

    std::string errors;
    wavewise::Optimizer optimizer(SPV_ENV_VULKAN_1_2);
    optimizer.SetMessageConsumer([&](spv_message_level_t level, const char *, const spv_position_t &position, const char *text) {
        if (level == SPV_MSG_ERROR && position.index == 0) errors += text;
    });
    optimizer.RegisterLegalizationPasses().RegisterPerformancePasses().RegisterSizePasses();
    CHECK(optimizer.RegisterPassFromFlag("--strip-debug") && errors.empty());
    CHECK(!optimizer.RegisterPassesFromFlags({"--no-undef", "--relax-float-ops"}) && errors.find("precision") != errors.npos);
    CHECK(!optimizer.Run(input.data(), 2, &other) && errors.find("header") != errors.npos && other.empty());
    CHECK(wavewise::Optimizer().Run(input.data(), input.size(), &plain) && plain.size() > input.size() * 9 / 10);

    std::vector<uint32_t> words = input;
    std::thread thread([&] { CHECK(optimizer.Run(input.data(), input.size(), &other, wavewise::OptimizerOptions())); });
    CHECK(optimizer.Run(words.data(), words.size(), &words));
    thread.join();
    CHECK(words == other);

#ifdef BESIDE_SPIRV_TOOLS
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_2);
    CHECK(spvValidateBinary(context, words.data(), words.size(), nullptr) == SPV_SUCCESS);
    spvContextDestroy(context);
#endif
    std::ofstream(argv[2], std::ios::binary).write(reinterpret_cast<const char *>(words.data()), words.size() * 4);
}

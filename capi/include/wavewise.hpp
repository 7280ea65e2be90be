// wavewise::Optimizer takes the place of spvtools::Optimizer. It needs C++11, and only wavewise.h's library.
#ifndef WAVEWISE_HPP
#define WAVEWISE_HPP

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "wavewise.h"

// A message consumer names two types of SPIRV-Tools'. Where its header can be found they are its own, so
// that both libraries can be used in one file. Define WAVEWISE_WITHOUT_SPIRV_TOOLS not to look for it.
#if defined(__has_include) && !defined(WAVEWISE_WITHOUT_SPIRV_TOOLS)
#if __has_include(<spirv-tools/libspirv.h>)
#include <spirv-tools/libspirv.h>
#endif
#endif

#ifdef INCLUDE_SPIRV_TOOLS_LIBSPIRV_H_
#define WAVEWISE_FLAVOUR with_spirv_tools
#else
#define WAVEWISE_FLAVOUR alone
namespace wavewise {
namespace stand_ins {
enum spv_message_level_t { SPV_MSG_FATAL, SPV_MSG_INTERNAL_ERROR, SPV_MSG_ERROR, SPV_MSG_WARNING, SPV_MSG_INFO, SPV_MSG_DEBUG };
struct spv_position_t {
    size_t line, column, index;
};
enum spv_target_env {
    SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2, SPV_ENV_UNIVERSAL_1_3,
    SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5, SPV_ENV_UNIVERSAL_1_6, SPV_ENV_VULKAN_1_0,
    SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1_SPIRV_1_4, SPV_ENV_VULKAN_1_2, SPV_ENV_VULKAN_1_3,
    SPV_ENV_VULKAN_1_4, SPV_ENV_OPENGL_4_5
};
}  // namespace stand_ins
}  // namespace wavewise
using namespace wavewise::stand_ins;
#endif

namespace wavewise {
// Files that see different types must not share one class.
inline namespace WAVEWISE_FLAVOUR {

using MessageConsumer = std::function<void(spv_message_level_t, const char *source, const spv_position_t &, const char *message)>;

// wavewise checks no layout, so these have no effect.
struct ValidatorOptions {
    void SetBeforeHlslLegalization(bool) {}
    void SetRelaxBlockLayout(bool) {}
    void SetRelaxLogicalPointer(bool) {}
    void SetRelaxStructStore(bool) {}
    void SetScalarBlockLayout(bool) {}
    void SetSkipBlockLayout(bool) {}
    void SetUniformBufferStandardLayout(bool) {}
    void SetWorkgroupScalarBlockLayout(bool) {}
};

// Nor have these. The interface stays unless "--trim-interface" is registered.
struct OptimizerOptions {
    void set_run_validator(bool) {}
    void set_validator_options(const ValidatorOptions &) {}
    void set_max_id_bound(uint32_t) {}
    void set_preserve_bindings(bool) {}
    void set_preserve_spec_constants(bool) {}
};

// It collects flags, so the order of registering does not matter, and any number of threads may call Run.
class Optimizer {
public:
    Optimizer() {}

    // The output keeps the input's version, whatever the environment.
    explicit Optimizer(spv_target_env) {}

    void SetMessageConsumer(MessageConsumer consumer) { consumer_ = std::move(consumer); }
    const MessageConsumer &consumer() const { return consumer_; }

    Optimizer &RegisterPerformancePasses(bool /* preserve_interface */ = true) { return Add("-O"); }
    Optimizer &RegisterSizePasses(bool /* preserve_interface */ = true) { return Add("-Os"); }
    Optimizer &RegisterLegalizationPasses(bool /* preserve_interface */ = true) { return Add("--legalize-hlsl"); }

    // For a flag that is refused, these tell the consumer why, register nothing and return false.
    bool RegisterPassFromFlag(const std::string &flag, bool /* preserve_interface */ = true) {
        return RegisterPassesFromFlags(std::vector<std::string>(1, flag));
    }

    bool RegisterPassesFromFlags(const std::vector<std::string> &flags, bool /* preserve_interface */ = true) {
        std::vector<std::string> all = flags_;
        all.insert(all.end(), flags.begin(), flags.end());
        wavewise_result *result = nullptr;
        const wavewise_status status = wavewise_check_flags(Pointers(all).data(), all.size(), &result);
        Report(Owner(result, wavewise_result_free));
        if (status == WAVEWISE_OK) flags_.swap(all);
        return status == WAVEWISE_OK;
    }

    // `optimized` may hold the input, and is left alone on a failure. With nothing registered, no pass runs.
    bool Run(const uint32_t *words, size_t word_count, std::vector<uint32_t> *optimized) const {
        if (!optimized) return false;
        const std::vector<const char *> flags = flags_.empty() ? std::vector<const char *>(1, "--cfg-cleanup") : Pointers(flags_);
        wavewise_result *result = nullptr;
        const wavewise_status status = wavewise_optimize(words, word_count, flags.data(), flags.size(), &result);
        const Owner owner(result, wavewise_result_free);
        Report(owner);
        size_t count = 0;
        const uint32_t *output = wavewise_result_words(result, &count);
        if (status == WAVEWISE_OK) optimized->assign(output, output + count);
        return status == WAVEWISE_OK;
    }

    bool Run(const uint32_t *words, size_t word_count, std::vector<uint32_t> *optimized, const OptimizerOptions &) const {
        return Run(words, word_count, optimized);
    }

    bool Run(const uint32_t *words, size_t word_count, std::vector<uint32_t> *optimized, const ValidatorOptions &,
             bool /* skip_validation */) const {
        return Run(words, word_count, optimized);
    }

private:
    using Owner = std::unique_ptr<wavewise_result, decltype(&wavewise_result_free)>;

    Optimizer &Add(const char *flag) {
        flags_.push_back(flag);
        return *this;
    }

    static std::vector<const char *> Pointers(const std::vector<std::string> &flags) {
        std::vector<const char *> pointers;
        for (const std::string &flag : flags) pointers.push_back(flag.c_str());
        return pointers;
    }

    void Report(const Owner &result) const {
        wavewise_level level = WAVEWISE_ERROR;
        for (size_t index = 0; const char *text = wavewise_result_message(result.get(), index, &level); ++index) {
            const spv_message_level_t own = level == WAVEWISE_ERROR ? SPV_MSG_ERROR : level == WAVEWISE_WARNING ? SPV_MSG_WARNING : SPV_MSG_INFO;
            if (consumer_) consumer_(own, "", spv_position_t(), text);
        }
    }

    std::vector<std::string> flags_;
    MessageConsumer consumer_;
};

}  // namespace WAVEWISE_FLAVOUR
}  // namespace wavewise

#undef WAVEWISE_FLAVOUR
#endif

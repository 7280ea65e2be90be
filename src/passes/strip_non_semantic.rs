//! Removes every NonSemantic instruction, `debugPrintf` included, and the HLSL reflection decorations.

use spirv::Decoration;

use super::Context;
use crate::ir::{Editor, Function, Module};

pub fn run(edit: &mut Editor, functions: &mut [Function], _: &Context) {
    edit.remove_notes(functions, Module::is_non_semantic);
    let has_strings = edit.remove_decorations(&[
        Decoration::UserSemantic,
        Decoration::UserTypeGOOGLE,
        Decoration::CounterBuffer,
    ]);
    edit.remove_extensions(|name| match name {
        "SPV_KHR_non_semantic_info" | "SPV_KHR_relaxed_extended_instruction" | "SPV_GOOGLE_user_type" => true,
        // It also brings `OpDecorateString`.
        "SPV_GOOGLE_hlsl_functionality1" => !has_strings,
        _ => false,
    });
}

//! Says what a file is when it is not SPIR-V.

/// How much of a text file is searched for telltale words.
const WINDOW: usize = 4096;

/// A phrase that follows "it looks like".
pub fn guess(bytes: &[u8]) -> Option<&'static str> {
    let head = &bytes[..bytes.len().min(WINDOW)];
    // Without its zeros, UTF-16 reads like ASCII.
    let text = String::from_utf8_lossy(head).replace('\0', "");
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let is_text = text.chars().all(|it| !it.is_control() || it.is_whitespace());
    Some(match head {
        [b'D', b'X', b'B', b'C', ..] => "a DXIL or DXBC container; compile with `dxc -spirv`",
        [b'M', b'T', b'L', b'B', ..] => "a Metal library",
        _ if !is_text || text.is_empty() => return None,
        _ if text.starts_with("version https://git-lfs") => "a Git LFS pointer; run `git lfs pull`",
        _ if has(&["OpCapability", "; SPIR-V"]) => "SPIR-V assembly; assemble it with spirv-as",
        _ if has(&["0x07230203", "0x7230203"]) => {
            "SPIR-V written as a C array; ask the compiler for a binary"
        }
        _ if has(&["#version"]) => "GLSL source; compile it with glslang",
        _ if has(&["@vertex", "@fragment", "@compute", "@group(", "@builtin("]) => {
            "WGSL source; compile it with naga"
        }
        _ if has(&["SV_", "cbuffer", "[numthreads", "register(", "float4"]) => {
            "HLSL source; compile it with `dxc -spirv`"
        }
        _ if has(&["layout(", "gl_", "vec4"]) => "GLSL source; compile it with glslang",
        _ => "text",
    })
}

//! Embeds the shader that `build.rs` optimized.

pub const TONEMAP: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tonemap.frag.spv"));

#[test]
fn the_embedded_shader_is_a_smaller_module() {
    let original = include_bytes!("../../../shaders/tonemap.frag.spv");
    assert!(TONEMAP[..8] == original[..8] && TONEMAP.len() < original.len() * 2 / 3);
}

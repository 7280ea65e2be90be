//! Names the shared library, so that a program finds it by its search path and not where it was built.

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("windows") => {}
        Ok("macos" | "ios") => {
            println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libwavewise_c.dylib")
        }
        _ => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libwavewise_c.so"),
    }
}

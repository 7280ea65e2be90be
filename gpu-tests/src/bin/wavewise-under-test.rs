//! The `wavewise` command, built where this package's tests can find it.

fn main() -> std::process::ExitCode {
    wavewise::run_command_line()
}

//! The `wavewise` command.

fn main() -> std::process::ExitCode {
    wavewise::run_command_line()
}

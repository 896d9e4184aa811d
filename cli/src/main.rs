//! The `rankle` command.

fn main() -> std::process::ExitCode {
    rankle_cli::main(std::env::args_os()).into()
}

//! A temporary folder to run the command in.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub const EXAMPLE: &[u8] = include_bytes!("../../shaders/tonemap.frag.spv");

pub fn with_unknown_opcode() -> Vec<u8> {
    [EXAMPLE, &(1u32 << 16 | 60_000).to_le_bytes()].concat()
}

/// Changes the first `old` in place, so `new` must be no longer.
pub fn renamed(module: &[u8], old: &str, new: &str) -> Vec<u8> {
    let start = module.windows(old.len()).position(|it| it == old.as_bytes()).unwrap();
    let padding = "_".repeat(old.len() - new.len());
    [&module[..start], new.as_bytes(), padding.as_bytes(), &module[start + old.len()..]].concat()
}

pub struct Scratch(tempfile::TempDir);

pub struct Run {
    code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Scratch {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, bytes)| scratch.write(name, bytes));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The files below a folder, hidden ones too.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries =
            walkdir::WalkDir::new(self.path(folder)).sort_by_file_name().into_iter().map(Result::unwrap);
        let name = |entry: walkdir::DirEntry| {
            entry.path().strip_prefix(self.path(folder)).unwrap().display().to_string()
        };
        entries
            .filter(|entry| !entry.file_type().is_dir())
            .map(|entry| name(entry).replace('\\', "/"))
            .collect()
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.run_with_input(arguments, &[])
    }

    /// For arguments that hold white space.
    pub fn run_words(&self, arguments: &[&str]) -> Run {
        self.spawn(arguments, &[])
    }

    pub fn run_with_input(&self, arguments: &str, input: &[u8]) -> Run {
        self.spawn(&arguments.split_whitespace().collect::<Vec<_>>(), input)
    }

    fn spawn(&self, arguments: &[&str], input: &[u8]) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavewise"));
        command.args(arguments).current_dir(self.0.path());
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        Run {
            code: output.status.code(),
            stdout: output.stdout,
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn expect_code(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.text(), self.stderr);
        self
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }
}

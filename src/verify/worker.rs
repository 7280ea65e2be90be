//! The device runs in a child process, which can hang or crash without harm.
//!
//! The parent writes one request a line, as JSON. The child answers with marked lines, since a
//! driver may print to the same stream.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::gpu::{self, Backend, Compiler, DeviceChoice, Gpu};
use super::machine_code::CompiledEntry;
use super::verdict::{Difference, Outcome, Verdict};
use super::{Settings, cpu, second_opinion, trial};
use crate::escape::Escaped;

/// The only argument of the child.
pub const WORKER_ARGUMENT: &str = "--device-worker";
const MARK: &str = "wavewise-worker:";
/// It lasts until a shader reaches the driver.
const FIRST_STEP: &str = "preparing";
/// A short time-out is for shaders, not for loading a driver.
const MIN_START_UP: Duration = Duration::from_secs(30);
const HANG_FACTOR: u32 = 10;

#[derive(Serialize, Deserialize)]
enum Request {
    List(DeviceChoice),
    Compare(DeviceChoice, Vec<[Vec<u32>; 2]>, Settings),
    OpenCompiler(DeviceChoice),
    Compile(DeviceChoice, Vec<u32>),
}

/// What the child is about to do.
#[derive(Serialize, Deserialize)]
pub struct Step {
    pub name: String,
    /// How long the original took for the same, and the difference to report if this does not end.
    pub hang: Option<(Duration, Box<Difference>)>,
}

impl Step {
    pub fn named(name: String) -> Self {
        Self { name, hang: None }
    }
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Step(Step),
    Adapters(Vec<String>),
    Outcome(Box<Outcome>),
    Compiler(String),
    Compiled(Vec<CompiledEntry>),
    Refusal(String),
}

/// The child's side.
pub fn serve() -> ! {
    let (sender, requests) = mpsc::channel();
    // The end of the input means that the parent is gone, even if a shader hangs.
    std::thread::spawn(move || {
        let lines = request_stream().lines().map_while(Result::ok);
        lines.map_while(|line| serde_json::from_str(&line).ok()).for_each(|request| _ = sender.send(request));
        std::process::exit(0)
    });
    let send =
        |reply: Reply| println!("\n{MARK}{}", serde_json::to_string(&reply).expect("replies are plain data"));
    let refuse = |reason: &anyhow::Error| Reply::Refusal(format!("{reason:#}"));
    let (mut device, mut compiler) = (None, None);
    for request in requests {
        send(match request {
            Request::List(choice) => Reply::Adapters(gpu::list_adapters(&choice)),
            Request::Compare(choice, stages, settings) => {
                let progress = |step| send(Reply::Step(step));
                let outcome = match device.get_or_insert_with(|| Gpu::open(&choice)) {
                    Ok(gpu) => {
                        let outcome = trial::compare(gpu, &borrowed(&stages), &settings, &progress);
                        let outcome = outcome
                            .unwrap_or_else(|reason| Outcome::without_answer(Verdict::Inconclusive, reason));
                        Outcome { adapter: Some(gpu.description.clone()), ..outcome }
                    }
                    Err(reason) => Outcome::without_answer(Verdict::Inconclusive, reason),
                };
                Reply::Outcome(Box::new(outcome))
            }
            Request::OpenCompiler(choice) => match compiler.get_or_insert_with(|| Compiler::open(&choice)) {
                Ok(compiler) => Reply::Compiler(compiler.description.clone()),
                Err(reason) => refuse(reason),
            },
            Request::Compile(choice, words) => {
                match compiler.get_or_insert_with(|| Compiler::open(&choice)) {
                    Ok(compiler) => {
                        send(Reply::Step(Step::named("compiling".into())));
                        compiler.compile(&words).map_or_else(|reason| refuse(&reason), Reply::Compiled)
                    }
                    Err(reason) => refuse(reason),
                }
            }
        });
    }
    std::process::exit(0)
}

/// Mesa's Intel driver can close descriptor 0 while it lists its devices, so the child reads from a duplicate.
fn request_stream() -> Box<dyn BufRead> {
    #[cfg(unix)]
    if let Ok(duplicate) = std::os::fd::AsFd::as_fd(&std::io::stdin()).try_clone_to_owned() {
        return Box::new(BufReader::new(std::fs::File::from(duplicate)));
    }
    Box::new(std::io::stdin().lock())
}

fn borrowed(stages: &[[Vec<u32>; 2]]) -> Vec<[&[u32]; 2]> {
    stages.iter().map(|pair| pair.each_ref().map(Vec::as_slice)).collect()
}

struct Process {
    child: Child,
    replies: Receiver<Reply>,
}

impl Process {
    fn start(command: &mut Command) -> Result<Self> {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let lines = BufReader::new(child.stdout.take().context("the child has no output")?).split(b'\n');
        let complaints = BufReader::new(child.stderr.take().context("the child has no error output")?);
        let (sender, replies) = mpsc::channel();
        // While this sender lives, a crash is not reported, so the driver's last words come first.
        let held = sender.clone();
        std::thread::spawn(move || {
            complaints.split(b'\n').map_while(Result::ok).for_each(|line| relay(&line));
            drop(held);
        });
        std::thread::spawn(move || {
            for line in lines.map_while(Result::ok).filter(|line| !line.is_empty()) {
                match line.strip_prefix(MARK.as_bytes()).and_then(|json| serde_json::from_slice(json).ok()) {
                    Some(reply) => _ = sender.send(reply),
                    None => relay(&line),
                }
            }
        });
        Ok(Self { child, replies })
    }
}

/// A driver's messages may quote names from the module.
fn relay(line: &[u8]) {
    let line = format!("{}\n", Escaped(String::from_utf8_lossy(line.trim_ascii_end())));
    _ = std::io::stderr().write_all(line.as_bytes());
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the device process crashed while {step} ({status})")]
struct Crash {
    step: String,
    status: ExitStatus,
}

/// The parent's side. It starts a child when it has none.
pub struct Worker {
    choice: DeviceChoice,
    /// For each compilation and each run.
    timeout: Duration,
    command: Command,
    process: Option<Process>,
}

impl Worker {
    pub fn new(choice: DeviceChoice, timeout: Duration) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap_or_default());
        command.arg(WORKER_ARGUMENT);
        Self { choice, timeout, command, process: None }
    }

    pub fn is_executor(&self) -> bool {
        self.choice.backend == Some(Backend::Cpu)
    }

    pub fn list_adapters(&mut self) -> Result<Vec<String>> {
        if self.is_executor() {
            return Ok(vec![cpu::NAME.into()]);
        }
        match self.ask(&Request::List(self.choice.clone()))? {
            Reply::Adapters(adapters) => Ok(adapters),
            _ => bail!("the device process gave no list"),
        }
    }

    /// Describes the adapter, or says why it gives no statistics.
    pub fn open_compiler(&mut self) -> Result<String> {
        match self.ask(&Request::OpenCompiler(self.choice.clone()))? {
            Reply::Compiler(description) => Ok(description),
            Reply::Refusal(reason) => bail!(reason),
            _ => bail!("the device process named no adapter"),
        }
    }

    /// The driver's statistics for each entry point. Nothing is run.
    pub fn compile(&mut self, words: Vec<u32>) -> Result<Vec<CompiledEntry>> {
        match self.ask(&Request::Compile(self.choice.clone(), words))? {
            Reply::Compiled(entries) => Ok(entries),
            Reply::Refusal(reason) => bail!(reason),
            _ => bail!("the device process gave no statistics"),
        }
    }

    /// `modules` has one pair, or a pair for each stage of a pipeline.
    pub fn compare_stages(&mut self, modules: Vec<[Vec<u32>; 2]>, settings: Settings) -> Outcome {
        let on_executor = || cpu::compare(&borrowed(&modules), &settings);
        if self.is_executor() {
            return on_executor();
        }
        let outcome =
            match self.ask(&Request::Compare(self.choice.clone(), modules.clone(), settings.clone())) {
                Ok(Reply::Outcome(outcome)) => *outcome,
                Ok(_) => Outcome::without_answer(Verdict::Inconclusive, "the device process gave no verdict"),
                Err(reason) => Outcome::without_answer(Verdict::Inconclusive, reason),
            };
        if outcome.verdict == Verdict::Same {
            outcome
        } else {
            second_opinion::weigh(outcome, &on_executor())
        }
    }

    /// Drivers that start together can crash each other, as Mesa's do when they make its first folder.
    fn ask(&mut self, request: &Request) -> Result<Reply> {
        match self.ask_once(request) {
            Err(error) if error.downcast_ref::<Crash>().is_some_and(|it| it.step == FIRST_STEP) => {
                self.ask_once(request)
            }
            reply => reply,
        }
    }

    fn ask_once(&mut self, request: &Request) -> Result<Reply> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&mut self.command).context("cannot start the device process")?,
        };
        let input = process.child.stdin.as_mut().context("the child has no input")?;
        input
            .write_all((serde_json::to_string(request)? + "\n").as_bytes())
            .context("the device process has ended")?;
        let (mut step, mut limit) = (Step::named(FIRST_STEP.into()), self.timeout.max(MIN_START_UP));
        loop {
            match process.replies.recv_timeout(limit) {
                Ok(Reply::Step(next)) => (step, limit) = (next, self.timeout),
                Ok(reply) => {
                    self.process = Some(process);
                    return Ok(reply);
                }
                Err(RecvTimeoutError::Timeout) => match step.hang {
                    // An original that needs much of the time says only that the machine is slow.
                    Some((original_time, difference)) if original_time * HANG_FACTOR < limit => {
                        let outcome = Outcome {
                            verdict: Verdict::Differs,
                            difference: Some(*difference),
                            ..Outcome::default()
                        };
                        return Ok(Reply::Outcome(Box::new(outcome)));
                    }
                    _ => bail!("timed out after {} s while {}", limit.as_secs_f64(), step.name),
                },
                Err(RecvTimeoutError::Disconnected) => {
                    bail!(Crash { step: step.name, status: process.child.wait()? })
                }
            }
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Asks a child that runs `first` when it is first started, and `later` after that.
    fn ask_script(first: &str, later: &str) -> Result<Vec<String>> {
        let folder = tempfile::tempdir()?;
        let script = format!("read request; if mkdir started 2>/dev/null; then {first}; else {later}; fi");
        let mut worker = Worker::new(DeviceChoice::default(), MIN_START_UP);
        worker.command = Command::new("sh");
        worker.command.args(["-c", &script]).current_dir(folder.path());
        worker.list_adapters()
    }

    #[test]
    fn a_hang_is_a_difference_only_if_the_original_was_quick() {
        let verdict = |original_time: Duration| {
            let difference = Difference::default();
            let step = Reply::Step(Step {
                name: "running".into(),
                hang: Some((original_time, Box::new(difference))),
            });
            let script =
                format!("read request; echo '{MARK}{}'; read nothing", serde_json::to_string(&step).unwrap());
            let mut worker = Worker::new(DeviceChoice::default(), Duration::from_millis(50));
            worker.command = Command::new("sh");
            worker.command.args(["-c", &script]);
            worker
                .compare_stages(vec![Default::default()], Settings::new(&Default::default(), 0..1, 0.0))
                .verdict
        };
        assert!(verdict(Duration::from_millis(1)) == Verdict::Differs);
        assert!(verdict(Duration::from_millis(30)) == Verdict::Inconclusive);
    }

    #[test]
    fn only_a_crash_before_any_shader_is_tried_again_and_only_once() {
        let answer = format!(r#"echo '{MARK}{{"Adapters":["one"]}}'"#);
        assert_eq!(ask_script("exit 1", &answer).unwrap(), ["one"]);
        let twice = ask_script("exit 1", "exit 2").unwrap_err().to_string();
        assert_eq!(twice, "the device process crashed while preparing (exit status: 2)");
        let in_a_shader = format!(r#"echo '{MARK}{{"Step":{{"name":"running"}}}}'; exit 1"#);
        let late = ask_script(&in_a_shader, &answer).unwrap_err().to_string();
        assert_eq!(late, "the device process crashed while running (exit status: 1)");
    }
}

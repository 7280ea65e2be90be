//! One module of a pipeline, as it stands between the steps of linking.

use spirv::{ExecutionModel, StorageClass};

use super::LinkError;
use crate::error::Error;
use crate::guard::guarded;
use crate::ir::Program;
use crate::options::{Options, Pass};
use crate::output::Output;
use crate::{binary, check, load, pipeline};

pub struct Stage {
    /// Among the caller's modules.
    pub position: usize,
    pub model: ExecutionModel,
    /// Its words are in native order.
    pub output: Output,
    is_byte_swapped: bool,
}

impl Stage {
    pub fn new((position, mut output): (usize, Output)) -> Result<Self, LinkError> {
        let is_byte_swapped = binary::is_byte_swapped(&output.words);
        output.words = binary::in_native_order(&output.words).into_owned();
        let entries = binary::instructions(&output.words).map_while(Result::ok);
        let models: Vec<u32> =
            entries.filter(|it| it.opcode == spirv::Op::EntryPoint as u32).map(|it| it.operands[0]).collect();
        let cause = match models[..] {
            [model] => match ExecutionModel::from_u32(model).filter(|&it| super::rank(it).is_some()) {
                Some(model) => return Ok(Self { position, model, output, is_byte_swapped }),
                None => "it is no stage of a graphics pipeline".into(),
            },
            _ => format!("it has {} entry points, and a module that is linked must have one", models.len()),
        };
        Err(LinkError { module: position, error: Error::Mismatch { cause } })
    }

    pub fn mismatch(&self, cause: String) -> LinkError {
        LinkError { module: self.position, error: Error::Mismatch { cause } }
    }

    /// Runs `work` as a pass is run, and blames this module for its error.
    pub fn attempt<T>(&self, work: impl FnOnce(&[u32]) -> Result<T, Error>) -> Result<T, LinkError> {
        guarded(&self.output.words, work).map_err(|error| LinkError { module: self.position, error })
    }

    pub fn load(&self) -> Result<Program, LinkError> {
        self.attempt(load::load)
    }

    /// Lets `edit` change the varyings of one class in the loaded module, and optimizes that.
    pub fn rewrite(
        &mut self,
        mut program: Program,
        class: StorageClass,
        options: &Options,
        edit: impl FnOnce(&mut Program),
    ) -> Result<(), LinkError> {
        let output = self.attempt(|words| {
            edit(&mut program);
            let output = pipeline::run_edited(words, options, &program)?.emit(words.len())?;
            check::relinked_output(words, &output.words, options, class).map(|()| output)
        })?;
        self.take(output);
        Ok(())
    }

    fn take(&mut self, output: Output) {
        self.output.words = output.words;
        output.changes.into_iter().for_each(|(pass, count)| self.count(pass, count));
    }

    pub fn count(&mut self, pass: Pass, count: u32) {
        let changes = &mut self.output.changes;
        match changes.binary_search_by_key(&(pass as usize), |it| it.0 as usize) {
            Ok(position) => changes[position].1 += count,
            Err(position) => changes.insert(position, (pass, count)),
        }
    }

    /// `last` has the options that had to wait, if there are any.
    pub fn finish(mut self, last: Option<&Options>) -> Result<Output, LinkError> {
        if let Some(options) = last {
            let output = self.attempt(|words| {
                crate::optimize(words, &Options { pass_through: false, ..options.clone() })
            })?;
            self.take(output);
        }
        if self.is_byte_swapped {
            self.output.words.iter_mut().for_each(|word| *word = word.swap_bytes());
        }
        Ok(self.output)
    }
}

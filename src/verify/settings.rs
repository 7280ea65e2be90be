//! How two modules are to be compared.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Options, Specialization};

#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    pub seeds: std::ops::Range<u32>,
    pub tolerance: f64,
    /// How the names of pictures start.
    pub pictures: Option<PathBuf>,
    pub is_timed: bool,
    pub has_one_workgroup: bool,
    /// Specialization constants, by id or name, whose values both sides must keep to.
    pub constants: Vec<(String, String)>,
    pub freezes_constants: bool,
    /// Whether floats may have been regrouped, which changes how they round and where they overflow.
    pub is_fast_math: bool,
    /// Whether the optimizer was told that a subgroup never mixes primitives, draws or the like.
    pub has_assumptions: bool,
    /// Whether it was allowed to count on lanes meeting again right after a branch.
    pub rejoins_at_once: bool,
    /// For the executor. The campaign finds more with many programs than with many inputs.
    pub max_runs: u32,
}

impl Settings {
    pub fn new(options: &Options, seeds: std::ops::Range<u32>, tolerance: f64) -> Self {
        let pair = |it: &Specialization| (it.constant.clone(), it.value.clone());
        Self {
            seeds,
            tolerance,
            pictures: None,
            is_timed: false,
            has_one_workgroup: false,
            constants: options.constant_defaults.iter().chain(&options.specializations).map(pair).collect(),
            freezes_constants: options.freeze_constants,
            is_fast_math: options.fast_math || options.regroup_matrices,
            has_assumptions: !options.assumptions.is_empty(),
            rejoins_at_once: options.subgroup_atomics,
            max_runs: u32::MAX,
        }
    }
}

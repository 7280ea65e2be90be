//! What the executor can add when a device has not found two shaders the same.

use super::gpu::THROUGH_NAGA;
use super::verdict::{Outcome, Verdict};

pub fn weigh(device: Outcome, executor: &Outcome) -> Outcome {
    let via_naga = device.adapter.as_ref().is_some_and(|it| it.ends_with(THROUGH_NAGA));
    let liberty = executor.liberty.or(via_naga.then_some("naga's translation"));
    let reason = match (device.verdict, executor.verdict, liberty) {
        (Verdict::Differs, Verdict::Same, Some(liberty)) => format!(
            "the device's results differ, perhaps only through {liberty}; --backend cpu has an answer: the same. On the device it {}",
            device.summary()
        ),
        (Verdict::Inconclusive, Verdict::Same | Verdict::Differs, _) => format!(
            "{}; --backend cpu has an answer: {}",
            device.reason.as_deref().unwrap_or_default(),
            if executor.verdict == Verdict::Same { "the same" } else { "it differs" }
        ),
        _ => return device,
    };
    Outcome { verdict: Verdict::Inconclusive, reason: Some(reason), difference: None, ..device }
}

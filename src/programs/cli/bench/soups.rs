//! Times a search in Life, on a GPU and on the cores.

use std::time::Duration;

use anyhow::Result;

use super::{SOFTWARE_WARNING, WRONG_CELLS, verified_or_wrong};
use crate::base::{block_on, counted, grouped};
use crate::programs::cli::output::{self, Style, notice, say};
use crate::programs::cli::signals;
use crate::{EngineKind, Options, Rule, Search};

/// The cores are timed on so many soups each. A GPU then gets as many as it runs in about the time below.
const SOUPS_A_CORE: u64 = 10_000;
const GPU_TIME: Duration = Duration::from_secs(4);

#[derive(serde::Serialize)]
pub(super) struct SoupRates {
    /// With the cores doing only its leftovers.
    pub gpu_soups_per_second: f64,
    pub cpu_soups_per_second: f64,
    pub threads: usize,
    /// The share of the GPU's soups that it left something of.
    pub left_over: f64,
    /// The host's time for a soup of the GPU's, over a core's time for one of its own.
    pub host_share: f64,
    /// Whether both found the same in the same soups.
    pub verified: bool,
}

pub(super) fn measure(options: &Options, gpu_soups: Option<u64>) -> Result<SoupRates> {
    let (options, threads) =
        (options.clone().engine(EngineKind::Gpu).cancel_token(signals::token()), rayon::current_num_threads());
    let (search, soups) = (
        |soups| Search::with_root(Rule::LIFE, "k_bench", soups),
        gpu_soups.unwrap_or(SOUPS_A_CORE * threads as u64).max(1),
    );
    let (expected, on_cores) = search(soups).run_alone(.., &options.clone().engine(EngineKind::Cpu))?;
    // After a failure the cores finish the search, which would pass for a GPU that is slow and right.
    let run_on_gpu = |soups| {
        let (findings, effort) = search(soups).run_alone(.., &options)?;
        anyhow::ensure!(effort.on_gpu == soups, "the GPU failed during the search");
        Ok((findings, effort))
    };
    let (findings, mut effort) = run_on_gpu(soups)?;
    while gpu_soups.is_none() && effort.time < GPU_TIME / 2 {
        let more = effort.on_gpu as f64 * GPU_TIME.div_duration_f64(effort.time).min(16.0);
        effort = run_on_gpu(more as u64)?.1;
    }
    let on_gpu = effort.on_gpu as f64;
    Ok(SoupRates {
        gpu_soups_per_second: on_gpu / effort.time.as_secs_f64(),
        cpu_soups_per_second: soups as f64 / on_cores.time.as_secs_f64(),
        threads,
        left_over: effort.left_over as f64 / on_gpu,
        host_share: effort.time_for_gpu.div_duration_f64(on_cores.time_for_own) * soups as f64 / on_gpu,
        verified: findings == expected,
    })
}

impl SoupRates {
    pub fn print(&self) -> std::io::Result<()> {
        let threads = counted(self.threads as u128, "thread");
        let word = verified_or_wrong(self.verified);
        let [on_gpu, on_cpu] = [self.gpu_soups_per_second, self.cpu_soups_per_second].map(|rate| grouped(rate as u64));
        say!(
            "| Search in Life, C1 | Soups a second | With leftovers | The host's share | Counts |\n|---|---|---|---|---|"
        )?;
        say!("| On the GPU | {on_gpu} | {:.1}% | {:.1}% | {word} |", 100.0 * self.left_over, 100.0 * self.host_share)?;
        say!("| On the CPU, {threads} | {on_cpu} | | | |")
    }
}

/// `gpulife bench --search`
pub(super) fn execute(options: &Options, gpu_soups: Option<u64>, style: Style) -> Result<()> {
    let gpu = block_on(options.open_gpu())?;
    if crate::device::adapter::is_software(&gpu.info) {
        notice(SOFTWARE_WARNING);
    }
    let rates = measure(&Options { gpu: Some(gpu), ..options.clone() }, gpu_soups)?;
    if style.json {
        output::json(&serde_json::json!({ "search": rates }))?
    } else {
        rates.print()?
    }
    anyhow::ensure!(rates.verified, WRONG_CELLS);
    Ok(())
}

//! `gpulife adapters`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::kernels::{self, KernelReport};
use super::output::{self, Style, say};
use crate::{Adapter, GpuError};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Run every kernel on each adapter, and compare its cells with the reference engine's
    #[arg(long)]
    check: bool,
    /// Only the adapter with this number, or whose name has this in it
    #[arg(long, value_name = "N|NAME")]
    adapter: Option<String>,
    /// Write the WGSL of the kernels that real cards try into this folder, for a shader profiler
    #[arg(long, value_name = "FOLDER", conflicts_with = "check")]
    export_kernels: Option<PathBuf>,
    #[command(flatten)]
    style: Style,
}

#[derive(serde::Serialize)]
struct Listing {
    #[serde(flatten)]
    adapter: Adapter,
    checks: Vec<KernelReport>,
}

pub(super) fn execute(arguments: &Arguments) -> Result<()> {
    if let Some(folder) = &arguments.export_kernels {
        return kernels::export(folder).with_context(|| format!("cannot write in {}", folder.display()));
    }
    let adapters = match &arguments.adapter {
        Some(name) => vec![Adapter::find(name)?],
        None => Adapter::all(),
    };
    ensure!(!adapters.is_empty(), GpuError::NoAdapter);
    let cases = arguments.check.then(kernels::cases).transpose()?;
    let mut listings = Vec::new();
    for adapter in adapters {
        if !arguments.style.json {
            let subgroups = if adapter.subgroups { "subgroups" } else { "no subgroups" };
            let place = adapter.pci_address.as_ref().map(|address| format!("; at {address}")).unwrap_or_default();
            say!("{}: {adapter}", adapter.number)?;
            say!("  {}; {subgroups}; textures to {}{place}", adapter.driver, adapter.largest_texture)?;
            adapter.advice.map_or(Ok(()), |advice| say!("  {advice}"))?;
        }
        let checks = cases.as_ref().map_or(Ok(Vec::new()), |cases| kernels::check(&adapter, cases, arguments.style))?;
        listings.push(Listing { adapter, checks });
    }
    if arguments.style.json {
        output::json(&serde_json::json!({ "adapters": listings }))?;
    }
    let reports = || listings.iter().flat_map(|listing| &listing.checks);
    let failures = reports().filter(|report| !report.verified).count();
    ensure!(failures == 0, "{failures} checks failed; such kernels are never used, but please report the output above");
    ensure!(!arguments.check || reports().count() > 0, GpuError::NoAdapter);
    Ok(())
}

//! The step kernels, and which are worth trying where.

use std::fmt;

use crate::base::sort_by_key;
use crate::cells::rule::logic::{Gates, Logic, Program};
use crate::cells::{Rule, Size};
use crate::device::Gpu;

/// The vendors' PCI numbers.
const NVIDIA: u32 = 0x10de;
const AMD: u32 = 0x1002;
const INTEL: u32 = 0x8086;

/// In texels. A strip sleeps or wakes as a whole.
const TALLEST_STRIP: u32 = 2100;

/// The numbers of invocations at once that a card is timed with. The first suits a small integrated GPU.
pub(super) const LANE_SWEEP: [u32; 8] = [1 << 11, 1 << 12, 1 << 13, 1 << 14, 1 << 15, 1 << 16, 1 << 17, 1 << 18];

/// Until it has been timed, a card is taken to run up to this many invocations at once, and to need at least that many.
const LIKELY_LANES: std::ops::RangeInclusive<u32> = 1 << 12..=1 << 15;

/// With fewer texels than this for each invocation, most of a strip's work would be its overlap.
const MIN_TEXELS_A_LANE: u64 = 16;

/// For the shaders whose workgroup is 16 by 8.
pub(super) fn workgroups_over(invocations: Size) -> Size {
    Size::new(invocations.width.div_ceil(16), invocations.height.div_ceil(8))
}

/// The invocations to cut a sheet for on a card, until it has been timed.
pub(super) fn likely_lanes(texels: Size) -> u32 {
    let lanes = (texels.area() / MIN_TEXELS_A_LANE).min((*LIKELY_LANES.end()).into()) as u32;
    1 << lanes.max(*LIKELY_LANES.start()).ilog2()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// One generation a dispatch.
    Single,
    Portable,
    Subgroup,
    /// The subgroup form, with one shuffle for a whole batch.
    Packed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    pub form: Form,
    /// The width of a strip, in texels.
    pub columns: u32,
    /// Generations a dispatch: even, and at most 32, in a strip kernel.
    pub depth: u32,
    /// Pairs of rows in a batch, at most 8. A larger one takes more registers, and moves the remembered rows less
    /// often.
    pub row_pairs: u32,
    pub workgroup: u32,
    /// The instructions that the circuit is made for.
    pub gates: Gates,
    /// Whether it skips the half of a strip's overlap that no later row needs. That takes branches, which a
    /// software adapter would run both sides of.
    pub trims_overlap: bool,
}

/// A kernel, and how many invocations at once its strips are cut for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tuning {
    pub kernel: Kernel,
    pub lanes: u32,
}

/// How a sheet is divided among invocations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Strips {
    pub height: u32,
    pub count: u32,
}

impl Kernel {
    pub const SINGLE: Self = Self::new(Form::Single, 1, 1);

    pub const fn new(form: Form, columns: u32, depth: u32) -> Self {
        Self { form, columns, depth, row_pairs: 2, workgroup: 64, gates: Gates::Binary, trims_overlap: false }
    }

    /// Life's kernels for real cards, the likeliest first. Those with three-input gates also have cheap shuffles.
    ///
    /// A dispatch reads and writes every cell, so the memory traffic falls as the depth rises: at 10¹³ updates a
    /// second, it is 625 GB/s for a depth of 4, and 156 for 16. A narrow strip is taller for the same number of
    /// invocations, so less of it is overlap. The first kernel is narrow and of middling depth.
    pub fn for_hardware(gates: Gates) -> Vec<Self> {
        use Form::{Packed, Portable, Subgroup};
        let (likely, unlikely) = if gates == Gates::Ternary { (Subgroup, Packed) } else { (Packed, Subgroup) };
        let sharing =
            [(likely, 1, 8), (likely, 1, 16), (likely, 2, 8), (likely, 2, 4), (likely, 1, 4), (unlikely, 1, 8)];
        let alone = [(Portable, 2, 4), (Portable, 1, 8), (Portable, 1, 4), (Portable, 3, 4)];
        let kernel = |(form, columns, depth)| {
            let has_spare_registers = form != Portable && columns == 1 && depth <= 8;
            let row_pairs = if has_spare_registers { 4 } else { 2 };
            Self { gates, row_pairs, trims_overlap: true, ..Self::new(form, columns, depth) }
        };
        let others =
            Gates::ALL.into_iter().filter(|&other| other != gates).map(|gates| Self { gates, ..kernel(sharing[0]) });
        sharing.into_iter().chain(alone).map(kernel).chain(others).collect()
    }

    /// The same, in the order that suits a vendor. Intel's GPUs have 128 registers for an invocation at best, and half
    /// of that at their usual width, which is too few for a depth of 8.
    fn for_vendor(vendor: u32) -> Vec<Self> {
        let mut kernels = Self::for_hardware(Self::gates_of(vendor));
        if vendor == INTEL {
            sort_by_key(&mut kernels, |kernel| (kernel.form == Form::Portable, kernel.columns * kernel.depth > 4));
        }
        kernels
    }

    /// Whether a rule is stepped one generation a dispatch: it has no circuit, or one so large that memory is not what
    /// holds it up, and a strip of it would not fit in registers.
    pub fn has_only_single(rule: Rule) -> bool {
        rule.larger().is_some()
            || Logic::of(rule).program().is_some_and(|program| match program {
                Program::Netlist(netlist) => rule.bit_planes() > 3 || rule.bit_planes() > 1 && netlist.size() > 100,
                Program::Tree(_) => true,
            })
    }

    /// The gates that `gpu` has as single instructions.
    pub fn gates_for(gpu: &Gpu) -> Gates {
        Self::gates_of(gpu.info.vendor)
    }

    fn gates_of(vendor: u32) -> Gates {
        match vendor {
            NVIDIA | INTEL => Gates::Ternary,
            AMD => Gates::Fused,
            _ => Gates::Binary,
        }
    }

    /// The strip kernels to time on `gpu`, the likeliest first.
    pub fn candidates(gpu: &Gpu, rule: Rule) -> Vec<Self> {
        use Form::{Packed, Portable, Subgroup};
        let new = Self::new;
        let is_swiftshader = gpu.info.name.contains("SwiftShader") || gpu.info.backend == wgpu::Backend::BrowserWebGpu;
        let mut kernels = if gpu.is_software() && is_swiftshader {
            vec![Self { workgroup: 8, ..new(Subgroup, 1, 16) }, Self { workgroup: 16, ..new(Portable, 1, 8) }]
        } else if gpu.is_software() {
            let kernels = [
                Self { row_pairs: 4, ..new(Subgroup, 1, 32) },
                new(Packed, 1, 32),
                new(Packed, 2, 8),
                new(Portable, 4, 16),
            ];
            kernels.map(|kernel| Self { workgroup: gpu.info.subgroup_max_size.clamp(8, 16), ..kernel }).to_vec()
        } else {
            Self::for_vendor(gpu.info.vendor)
        };
        kernels.retain(|kernel| kernel.form == Portable || gpu.device.features().contains(wgpu::Features::SUBGROUP));
        Self::lightened_for(rule, gpu.is_software(), kernels)
    }

    /// Life's `kernels`, made shallower for another rule. More planes take more registers, and a larger circuit more code.
    pub fn lightened_for(rule: Rule, is_software: bool, kernels: Vec<Self>) -> Vec<Self> {
        if Self::has_only_single(rule) {
            return Vec::new();
        }
        let is_large = Logic::of(rule).program().is_some();
        let planes = if is_software && rule.bit_planes() == 2 { 1 } else { rule.bit_planes() as u32 };
        let weight = planes * if is_large { 4 } else { 1 };
        let mut distinct = Vec::new();
        // Three planes of the widest strip do not fit in a card's registers, however shallow it is.
        for kernel in kernels.into_iter().filter(|kernel| is_software || planes < 3 || kernel.columns <= 4) {
            let row_pairs = if is_large || rule.bit_planes() > 1 { 2 } else { kernel.row_pairs };
            let lighter = Self { depth: (kernel.depth / weight.next_power_of_two()).max(2), row_pairs, ..kernel };
            distinct.extend((!distinct.contains(&lighter)).then_some(lighter));
        }
        distinct
    }

    /// The strips that a workgroup writes, where `subgroup` is the smallest that the adapter might use.
    pub(super) fn strips_per_workgroup(self, subgroup: u32) -> u32 {
        let halos = self.workgroup / subgroup.clamp(4, self.workgroup);
        self.workgroup - if self.form == Form::Portable { 0 } else { halos }
    }

    /// Tall strips waste less on their overlap, and short ones keep more of `lanes` invocations busy.
    pub(super) fn strips(self, subgroup: u32, texels: Size, lanes: u32) -> Strips {
        let across = texels.width.div_ceil(self.columns);
        let at_once = (lanes / self.workgroup).max(1) * self.strips_per_workgroup(subgroup);
        let fewest = texels.height.div_ceil(TALLEST_STRIP);
        let most = (4 * at_once).div_ceil(across).max(16 * fewest).min(texels.height);
        let heights = (fewest..=most).map(|down| texels.height.div_ceil(down));
        let options = heights.map(|height| self.strips_of(height, texels));
        let time = |strips: &Strips| u64::from(strips.count.div_ceil(at_once)) * u64::from(self.cost_of(strips.height));
        options.min_by_key(time).unwrap_or_default()
    }

    pub(super) fn strips_of(self, height: u32, texels: Size) -> Strips {
        Strips { height, count: texels.width.div_ceil(self.columns) * texels.height.div_ceil(height) }
    }

    /// How many times a texel passes through a stage in one column of a strip, the overlap included.
    fn cost_of(self, height: u32) -> u32 {
        let stages = |rows_so_far: u32| if self.trims_overlap { rows_so_far.min(self.depth) } else { self.depth };
        (1..=(height + self.depth).div_ceil(self.row_pairs))
            .map(|batch| self.row_pairs * stages(batch * self.row_pairs))
            .sum()
    }

    pub(super) fn workgroups(self, subgroup: u32, texels: Size, strips: Strips) -> Size {
        match self.form {
            Form::Single => workgroups_over(texels),
            _ => Size::new(strips.count.div_ceil(self.strips_per_workgroup(subgroup)), 1),
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let form = match self.form {
            Form::Single => return f.pad("one generation"),
            Form::Portable => "portable",
            Form::Subgroup => "subgroup",
            Form::Packed => "subgroup packed",
        };
        let gates = match self.gates {
            Gates::Binary => "",
            Gates::Fused => " fused",
            Gates::Ternary => " ternary",
        };
        f.pad(&format!("{form} W={} K={}{gates}", 2 * self.columns, self.depth))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_8192_cells_square_every_kernel_has_two_workgroups_for_each_of_128_compute_units() {
        for side in [8192, 10_000, 16384, 32768] {
            let texels = Size::new(side / 64 + 2, side / 2 + 64);
            for (kernel, subgroup) in Kernel::for_hardware(Gates::Fused).into_iter().flat_map(|it| [(it, 32), (it, 64)])
            {
                let workgroups =
                    kernel.workgroups(subgroup, texels, kernel.strips(subgroup, texels, likely_lanes(texels)));
                assert!(workgroups.area() >= 256, "{kernel} has {workgroups:?} at {side}");
            }
        }
    }

    #[test]
    fn each_vendor_starts_with_its_own_kernel() {
        let first = [NVIDIA, AMD, INTEL].map(|vendor| Kernel::for_vendor(vendor)[0].to_string());
        assert_eq!(first, ["subgroup W=2 K=8 ternary", "subgroup packed W=2 K=8 fused", "subgroup W=2 K=4 ternary"]);
    }

    #[test]
    fn the_first_kernel_spends_most_of_its_work_on_the_cells_even_in_a_small_field() {
        let kernel = Kernel::for_hardware(Gates::Ternary)[0];
        for (side, min_share) in [(2048, 0.6), (4096, 0.7), (8192, 0.7), (16384, 0.9)] {
            let texels = Size::new(side / 64 + 2, side / 2 + 64);
            let Strips { height, .. } = kernel.strips(32, texels, likely_lanes(texels));
            let share = f64::from(height * kernel.depth) / f64::from(kernel.cost_of(height));
            assert!(share >= min_share, "{share} at {side}, with strips of {height}");
        }
    }
}

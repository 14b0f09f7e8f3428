// Adds a sheet's cells to the field's population, bounds and digest. An invocation takes 64 by 64 cells.
//
// A workgroup first adds up its own totals, so that only one of its invocations contends for the field's.

struct Totals {
    // The low and high words of the population, of its part that is above state 1, and of its part in odd states.
    counts: array<atomic<u32>, 6>,
    // Inverted, so that all of the totals start at zero.
    not_left: atomic<u32>,
    not_top: atomic<u32>,
    right: atomic<u32>,
    bottom: atomic<u32>,
    digest: array<atomic<u32>, 2>,
}

@group(1) @binding(0) var<storage, read_write> totals: Totals;

// Its counts fit in their low words.
var<workgroup> subtotals: Totals;

fn add_count(low: u32, count: u32) {
    if atomicAdd(&totals.counts[low], count) > ALL - count {
        atomicAdd(&totals.counts[low + 1u], 1u);
    }
}

fn scrambled(digest: vec2u, cells: vec4u) -> vec2u {
    let first = (digest ^ cells.xy) * 0x9e3779b1u;
    let second = (first ^ (first.yx >> vec2u(15)) ^ cells.zw) * 0x85ebca6bu;
    return second ^ (second.yx >> vec2u(13));
}

fn add_to_subtotals(id: vec3u) {
    let top = HALO_TEXELS + vec2i(id.xy) * vec2i(1, 32);
    let corner = first_cell(top);
    var counts = vec3u(0);
    var columns = vec2u(0);
    var rows = vec2u(0);
    var digest = vec2u(corner);
    for (var down = 0; down < 32; down++) {
        let at = top + vec2i(0, down);
        let own = cells_within(at, sheet.corner, sheet.corner + sheet.size);
        let texel = load(at);
        let higher = above_state_one(texel) & own;
        let cells = (texel[0] & own) | higher;
        counts += vec3u(count_cells(cells), count_cells(higher), select(0u, count_cells(texel[0] & own), PLANES > 1u));
        columns |= cells.xy | cells.zw;
        rows |= min(cells.xz | cells.yw, vec2u(1)) << vec2u(u32(down));
        @unroll for (var plane = 0u; plane < PLANES; plane++) {
            digest = scrambled(digest, texel[plane] & own);
        }
    }
    if counts.x == 0u {
        return;
    }
    // Both sets are split into their even and odd members.
    let sets = vec4u(columns, rows);
    let firsts = select(2u * firstTrailingBit(sets) + vec4u(0, 1, 0, 1), vec4u(64), sets == vec4u(0));
    let lasts = select(2u * firstLeadingBit(sets) + vec4u(0, 1, 0, 1), vec4u(0), sets == vec4u(0));
    let first = vec2u(corner) + min(firsts.xz, firsts.yw);
    let last = vec2u(corner) + max(lasts.xz, lasts.yw);
    atomicAdd(&subtotals.counts[0], counts.x);
    if PLANES > 1u {
        atomicAdd(&subtotals.counts[2], counts.y);
        atomicAdd(&subtotals.counts[4], counts.z);
    }
    atomicMax(&subtotals.not_left, ~first.x);
    atomicMax(&subtotals.not_top, ~first.y);
    atomicMax(&subtotals.right, last.x);
    atomicMax(&subtotals.bottom, last.y);
    atomicAdd(&subtotals.digest[0], digest.x);
    atomicAdd(&subtotals.digest[1], digest.y);
}

@compute @workgroup_size(16, 4)
fn survey(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    add_to_subtotals(id);
    workgroupBarrier();
    let population = atomicLoad(&subtotals.counts[0]);
    if index != 0u || population == 0u {
        return;
    }
    add_count(0u, population);
    add_count(2u, atomicLoad(&subtotals.counts[2]));
    add_count(4u, select(population, atomicLoad(&subtotals.counts[4]), PLANES > 1u));
    atomicMax(&totals.not_left, atomicLoad(&subtotals.not_left));
    atomicMax(&totals.not_top, atomicLoad(&subtotals.not_top));
    atomicMax(&totals.right, atomicLoad(&subtotals.right));
    atomicMax(&totals.bottom, atomicLoad(&subtotals.bottom));
    atomicAdd(&totals.digest[0], atomicLoad(&subtotals.digest[0]));
    atomicAdd(&totals.digest[1], atomicLoad(&subtotals.digest[1]));
}

// Reduces cells to the samples of a picture, as `cells/pattern/sample.rs` defines them.

struct Raster {
    // The part of this sheet to count, and the corner of the first sample, within the field.
    start: vec2i,
    end: vec2i,
    corner: vec2i,
    // The samples in a row of `counts`, and in each half of it.
    stride: u32,
    half: u32,
    level: u32,
}

// The cells in state 1 for every sample, and then those in other states.
@group(1) @binding(0) var<storage, read_write> counts: array<atomic<u32>>;
@group(1) @binding(1) var<uniform> raster: Raster;

// An invocation takes one sample, or 64 by 64 cells of a larger one.
@compute @workgroup_size(16, 8)
fn count(@builtin(global_invocation_id) id: vec3u) {
    let side = 1i << min(raster.level, 6u);
    let start = raster.start + vec2i(id.xy) * side;
    if any(start >= raster.end) {
        return;
    }
    let end = min(start + side, raster.end);
    var found = vec2u(0);
    for (var y = start.y; y < end.y; y += 2) {
        let at = texel_of(vec2i(start.x, y));
        let inside = cells_within(at, start, end);
        let texel = load(at);
        let higher = above_state_one(texel) & inside;
        var state = 0u;
        @unroll for (var plane = 0u; plane < PLANES; plane++) {
            state |= count_cells(texel[plane] & inside) << plane;
        }
        // Not a branch, for the reason that field.wgsl gives.
        let cells = vec2u(count_cells(texel[0] & inside & ~higher), count_cells(higher));
        found += select(cells, vec2u(state, 0), raster.level == 0u);
    }
    let place = vec2u(start - raster.corner) >> vec2u(raster.level);
    let index = place.y * raster.stride + place.x;
    if found.x != 0u {
        atomicAdd(&counts[index], found.x);
    }
    if found.y != 0u {
        atomicAdd(&counts[index + raster.half], found.y);
    }
}

// Packs both counts into one sample, in the first half.
@compute @workgroup_size(16, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let index = id.y * raster.stride + id.x;
    if id.x < raster.stride && index < raster.half {
        let cells = vec2u(atomicLoad(&counts[index]), atomicLoad(&counts[index + raster.half]));
        atomicStore(&counts[index], encode(f32(cells.x)) | (encode(f32(cells.y)) << 16u));
    }
}

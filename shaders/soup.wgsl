// Copies a sheet, with a rectangle filled at random. It gives the same cells as `pattern/soup.rs`.

struct Soup {
    start: vec2i,
    end: vec2i,
    // The top-left cell of the whole soup, of which the rectangle may be a part.
    origin: vec2i,
    seed: vec2u,
    // Whole 65536ths, and the rest in 2^32nds of one. At 0, this clears the rectangle.
    density: vec2u,
    colours: u32,
    padding: u32,
}

const FINE_SEED = 0x9e3779b9u;

@group(1) @binding(1) var<uniform> soup: Soup;

// 64 cells in their natural order, as a row of even and odd ones.
fn unzipped(cells: vec2u) -> vec2u {
    var bits = vec4u(cells, cells >> vec2u(1)) & vec4u(0x55555555);
    bits = (bits | (bits >> vec4u(1))) & vec4u(0x33333333);
    bits = (bits | (bits >> vec4u(2))) & vec4u(0x0f0f0f0f);
    bits = (bits | (bits >> vec4u(4))) & vec4u(0x00ff00ff);
    bits = (bits | (bits >> vec4u(8))) & vec4u(0x0000ffff);
    return bits.xz | (bits.yw << vec2u(16));
}

// The live cells in xy, and those that have the second colour in zw.
fn random_row(column: i32, y: i32) -> vec4u {
    let counter = vec2u(u32(column) << 5u, u32(y));
    var alive = vec2u(select(0u, ALL, soup.density.x == 65536u));
    let zeros = countTrailingZeros(soup.density);
    let lowest = select(zeros.y, 32u + zeros.x, soup.density.y == 0u);
    for (var digit = lowest; digit < 48u; digit++) {
        let is_fine = digit < 32u;
        let tosses = threefry(counter | vec2u(digit % 32u, 0), soup.seed ^ vec2u(0, select(0u, FINE_SEED, is_fine)));
        let digits = select(soup.density.x, soup.density.y, is_fine);
        alive = select(alive & tosses, alive | tosses, ((digits >> (digit % 32u)) & 1u) == 1u);
    }
    var second = vec2u(0);
    if PLANES == 2u && soup.colours == 2u {
        second = unzipped(alive & threefry(counter | vec2u(16, 0), soup.seed));
    }
    return vec4u(unzipped(alive), second);
}

fn random_cells(first: vec2i) -> vec4u {
    let skip = first.x & 63;
    let left = random_row(first.x >> 6u, first.y);
    var cells = vec4u(moved(left.xy, -skip), moved(left.zw, -skip));
    if skip != 0 {
        let right = random_row((first.x >> 6u) + 1, first.y);
        cells |= vec4u(moved(right.xy, 64 - skip), moved(right.zw, 64 - skip));
    }
    return cells;
}

@compute @workgroup_size(16, 8)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2i(id.xy);
    let inside = cells_within(at, soup.start, soup.end);
    var texel = load(at);
    if any(inside != vec4u(0)) {
        let upper = random_cells(first_cell(at) - soup.origin);
        let lower = random_cells(first_cell(at) - soup.origin + vec2i(0, 1));
        let second = vec4u(upper.zw, lower.zw);
        let digits = array(vec4u(upper.xy, lower.xy) & ~second, second, vec4u(0));
        @unroll for (var plane = 0u; plane < PLANES; plane++) {
            texel[plane] = (texel[plane] & ~inside) | (digits[min(plane, 2u)] & inside);
        }
    }
    store(at, texel);
}

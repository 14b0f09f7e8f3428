// How cells are stored. Every shader that touches them starts with this file.
//
// A texel holds 64 cells of two rows. x has the upper row's even cells and y its odd ones, and z
// and w the same for the lower row, so half of a word's neighbours need no shift. With more than two
// states, each binary digit of the state has its own texel, and these planes lie one below another.
//
// A field is cut into sheets, each a pair of textures. A sheet has a halo of 64 cells that copies
// what lies around it, so stepping never has to think about edges. Errors creep into the halo by
// one cell a generation, and it is refreshed before they get through.
//
// The host defines the upper-case constants that are not defined here, and writes out each loop
// that is marked `@unroll`, which is not WGSL: see `engines/gpu/unroll.rs`.

struct Sheet {
    // The sheet's own cells, without the halo, within the field.
    corner: vec2i,
    size: vec2i,
    field_size: vec2i,
    // With the halo, and counting all planes as one texel.
    texels: vec2i,
    strip_height: i32,
    strip_count: i32,
    padding: vec2i,
}

@group(0) @binding(0) var source: texture_2d<u32>;
@group(0) @binding(1) var destination: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(2) var<uniform> sheet: Sheet;
// For each tile of 1 by 32 texels, row by row. sleep.wgsl writes it.
@group(0) @binding(3) var<storage, read> is_asleep: array<u32>;

const TEXEL_CELLS = vec2i(64, 2);
const HALO_TEXELS = vec2i(1, 32);
const ALL = 0xffffffffu;

alias Texel = array<vec4u, PLANES>;

fn load(at: vec2i) -> Texel {
    // As unsigned numbers, both ends of the range are clamped at once.
    let inside = min(vec2u(at), vec2u(sheet.texels - 1));
    var texel: Texel;
    @unroll for (var plane = 0u; plane < PLANES; plane++) {
        texel[plane] = textureLoad(source, vec2u(inside.x, inside.y * PLANES + plane), 0);
    }
    return texel;
}

fn store(at: vec2i, texel: Texel) {
    if all(vec2u(at) < vec2u(sheet.texels)) {
        @unroll for (var plane = 0u; plane < PLANES; plane++) {
            textureStore(destination, vec2u(u32(at.x), u32(at.y) * PLANES + plane), texel[plane]);
        }
    }
}

// Where a texel's first cell is in the field.
fn first_cell(at: vec2i) -> vec2i {
    return sheet.corner + (at - HALO_TEXELS) * TEXEL_CELLS;
}

// The texel of one of the sheet's own cells.
fn texel_of(cell: vec2i) -> vec2i {
    return ((cell - sheet.corner) >> vec2u(6, 1)) + HALO_TEXELS;
}

// The first `count` cells of a row.
fn leading_cells(count: i32) -> vec2u {
    let bits = vec2u(clamp(count, 0, 64) + vec2i(1, 0)) / 2u;
    return select((vec2u(1) << bits) - 1u, vec2u(ALL), bits == vec2u(32));
}

fn cells_between(start: i32, end: i32) -> vec2u {
    return leading_cells(end) & ~leading_cells(start);
}

// The cells of a texel that lie in a rectangle of the field.
fn cells_within(at: vec2i, start: vec2i, end: vec2i) -> vec4u {
    let cell = first_cell(at);
    let columns = cells_between(start.x - cell.x, end.x - cell.x);
    let y = cell.y + vec4i(0, 0, 1, 1);
    return select(vec4u(0), columns.xyxy, (y >= vec4i(start.y)) & (y < vec4i(end.y)));
}

// A row moved east by any number of cells, or west by a negative number.
fn moved(row: vec2u, cells: i32) -> vec2u {
    let words = select(row, row.yx, (cells & 1) == 1);
    let bits = (cells + vec2i(1, 0)) >> vec2u(1);
    let distance = vec2u(abs(bits));
    return select(select(words << distance, words >> distance, bits < vec2i(0)), vec2u(0), distance > vec2u(31));
}

// The cells in state 2 or above.
fn above_state_one(texel: Texel) -> vec4u {
    var cells = vec4u(0);
    @unroll for (var plane = 0u; plane < PLANES; plane++) {
        if plane > 0u {
            cells |= texel[plane];
        }
    }
    return cells;
}

fn count_cells(cells: vec4u) -> u32 {
    let counts = countOneBits(cells);
    return counts.x + counts.y + counts.z + counts.w;
}

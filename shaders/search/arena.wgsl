// Reads and edits the cells of a slot, and its sets of tiles. A box is its first and its last cell.

@group(0) @binding(1) var<storage, read_write> cells: array<u32>;

// Words that each invocation can index freely. An array in registers would spill.
var<workgroup> scratch: array<array<u32, WORKGROUP>, 64>;
var<private> lane: u32;

// The plane that has the present cells, and the set of the tiles that are awake.
fn present() -> u32 {
    return slots[me].step & 1u;
}

// The 32 cells from `at`.
fn row_at(plane: u32, at: vec2i) -> u32 {
    let word = first_word(plane, u32(at.x) / TILE, 0u) + u32(at.y);
    let skip = u32(at.x) % TILE;
    var row = (cells[word] >> (skip + HALO)) | (cells[word + SIDE * TILE] >> HALO << (TILE - skip));
    if skip > 16u {
        row |= cells[word + 2u * SIDE * TILE] >> HALO << (2u * TILE - skip);
    }
    return row;
}

// Flips the cells from `at` that are ones in `row`.
fn flip(plane: u32, at: vec2i, row: u32) {
    var word = first_word(plane, u32(at.x) / TILE, 0u) + u32(at.y);
    var skip = u32(at.x) % TILE;
    var left = row;
    while left != 0u {
        cells[word] ^= (left << (skip + HALO)) & OWN;
        left >>= TILE - skip;
        skip = 0u;
        word += SIDE * TILE;
    }
}

// A cell of a tile that is alive in `plane`, and with `is_newborn` is dead in the other. If there is none, x is 0.
fn any_cell(plane: u32, x: u32, y: u32, is_newborn: bool) -> vec2i {
    for (var row = 0; row < i32(TILE); row++) {
        var word = cells[first_word(plane, x, y) + u32(row)];
        if is_newborn {
            word &= ~cells[first_word(1u - plane, x, y) + u32(row)];
        }
        if word != 0u {
            return vec2i(vec2u(x, y) * TILE + vec2u(firstTrailingBit(word) - HALO, u32(row)));
        }
    }
    return vec2i(0);
}

fn population(plane: u32, x: u32, y: u32) -> u32 {
    var count = 0u;
    for (var row = 0; row < i32(TILE); row++) {
        count += countOneBits(cells[first_word(plane, x, y) + u32(row)]);
    }
    return count;
}

fn grown(area: vec4i, by: u32) -> vec4i {
    return area + vec4i(-1, -1, 1, 1) * i32(by);
}

fn joined(one: vec4i, other: vec4i) -> vec4i {
    return vec4i(min(one.xy, other.xy), max(one.zw, other.zw));
}

// The columns and the rows of the tiles that `area` touches, a bit for each.
fn tiles_under(area: vec4i) -> vec2u {
    let ends = vec4u(clamp(area + vec4i(0, 0, 1, 1) * i32(TILE), vec4i(0), vec4i(i32(SIDE * TILE)))) / TILE;
    let tiles = (vec2u(ALL) << ends.xy) & ~(vec2u(ALL) << ends.zw);
    return select(tiles, vec2u(0), any(tiles == vec2u(0)));
}

fn cover(which: u32, tiles: vec2u) {
    slots[me].sets[which].columns |= tiles.x;
    for (var columns = tiles.x; columns != 0u; columns &= columns - 1u) {
        slots[me].sets[which].rows[firstTrailingBit(columns)] |= tiles.y;
    }
}

// The columns and the rows, among `columns`, that have any tile of a set.
fn extent(which: u32, among: u32) -> vec2u {
    var tiles = vec2u(0);
    for (var columns = among & ((1u << SIDE) - 1u); columns != 0u; columns &= columns - 1u) {
        let x = firstTrailingBit(columns);
        let rows = slots[me].sets[which].rows[x];
        tiles |= vec2u(u32(rows != 0u) << x, rows);
    }
    return tiles;
}

// Wakes the tiles around `area`, whose cells have been edited, and finds which of its own are occupied.
fn note_edit(area: vec4i) {
    cover(present(), tiles_under(grown(area, HALO)));
    let tiles = vec4u(area) / TILE;
    for (var x = tiles.x; x <= tiles.z; x++) {
        for (var y = tiles.y; y <= tiles.w; y++) {
            let filled = u32(any_cell(present(), x, y, false).x != 0) << y;
            slots[me].sets[OCCUPIED].rows[x] = (slots[me].sets[OCCUPIED].rows[x] & ~(1u << y)) | filled;
        }
    }
}

fn clear_arena() {
    for (var x = 1u; x < SIDE - 1u; x++) {
        let tiles = slots[me].sets[0].rows[x] | slots[me].sets[1].rows[x] | slots[me].sets[OCCUPIED].rows[x];
        for (var rows = tiles; rows != 0u; rows &= rows - 1u) {
            for (var row = 0; row < i32(TILE); row++) {
                cells[first_word(0u, x, firstTrailingBit(rows)) + u32(row)] = 0u;
                cells[first_word(1u, x, firstTrailingBit(rows)) + u32(row)] = 0u;
            }
        }
    }
    @unroll for (var which = 0u; which < 4u; which++) {
        clear_set(which);
    }
}

fn clear_set(which: u32) {
    slots[me].sets[which].columns = 0u;
    for (var x = 0; x < i32(SIDE); x++) {
        slots[me].sets[which].rows[x] = 0u;
    }
}

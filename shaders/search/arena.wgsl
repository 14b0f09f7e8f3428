// Reads and edits the cells of a slot, and its sets of chunks. A box is (min x, min y, max x, max y), inclusive.

@group(0) @binding(1) var<storage, read_write> cells: array<u32>;

// Words that each invocation can index freely. An array in registers would spill.
var<workgroup> scratch: array<array<u32, WORKGROUP>, 64>;
var<private> lane: u32;

// The step's parity. It is the index of the buffer that has the present cells, and of the set of awake chunks.
fn present() -> u32 {
    return slots[me].step & 1u;
}

// The 32 cells from `at`.
fn row_at(buffer: u32, at: vec2i) -> u32 {
    let word = first_word(buffer, u32(at.x) / CHUNK, 0u) + u32(at.y);
    let skip = u32(at.x) % CHUNK;
    var row = (cells[word] >> (skip + HALO)) | (cells[word + SIDE * CHUNK] >> HALO << (CHUNK - skip));
    // Two chunks have 2 * CHUNK - skip cells from here, so a third is needed if that is under 32.
    if skip > 16u {
        row |= cells[word + 2u * SIDE * CHUNK] >> HALO << (2u * CHUNK - skip);
    }
    return row;
}

// Flips the cells from `at` that are ones in `row`.
fn flip(buffer: u32, at: vec2i, row: u32) {
    var word = first_word(buffer, u32(at.x) / CHUNK, 0u) + u32(at.y);
    var skip = u32(at.x) % CHUNK;
    var left = row;
    while left != 0u {
        cells[word] ^= (left << (skip + HALO)) & OWN;
        left >>= CHUNK - skip;
        skip = 0u;
        word += SIDE * CHUNK;
    }
}

// A cell of a chunk that is alive in `buffer`, and with `is_newborn` is dead in the other. If there is none, x is 0.
fn any_cell(buffer: u32, x: u32, y: u32, is_newborn: bool) -> vec2i {
    for (var row = 0; row < i32(CHUNK); row++) {
        var word = cells[first_word(buffer, x, y) + u32(row)];
        if is_newborn {
            word &= ~cells[first_word(1u - buffer, x, y) + u32(row)];
        }
        if word != 0u {
            return vec2i(vec2u(x, y) * CHUNK + vec2u(firstTrailingBit(word) - HALO, u32(row)));
        }
    }
    return vec2i(0);
}

fn population(buffer: u32, x: u32, y: u32) -> u32 {
    var count = 0u;
    for (var row = 0; row < i32(CHUNK); row++) {
        count += countOneBits(cells[first_word(buffer, x, y) + u32(row)]);
    }
    return count;
}

fn grown(area: vec4i, by: u32) -> vec4i {
    return area + vec4i(-1, -1, 1, 1) * i32(by);
}

fn joined(one: vec4i, other: vec4i) -> vec4i {
    return vec4i(min(one.xy, other.xy), max(one.zw, other.zw));
}

// The columns and the rows of the chunks that `area` touches, a bit for each.
fn chunks_under(area: vec4i) -> vec2u {
    let ends = vec4u(clamp(area + vec4i(0, 0, 1, 1) * i32(CHUNK), vec4i(0), vec4i(i32(SIDE * CHUNK)))) / CHUNK;
    let chunks = (vec2u(ALL) << ends.xy) & ~(vec2u(ALL) << ends.zw);
    return select(chunks, vec2u(0), any(chunks == vec2u(0)));
}

// Adds a rectangle of chunks, as `chunks_under` gives it, to set `which`.
fn add_chunks(which: u32, chunks: vec2u) {
    slots[me].sets[which].columns |= chunks.x;
    for (var columns = chunks.x; columns != 0u; columns &= columns - 1u) {
        slots[me].sets[which].rows[firstTrailingBit(columns)] |= chunks.y;
    }
}

// Masks of the columns and of the rows that have a chunk in set `which`, looking only at the columns in `among`.
fn extent(which: u32, among: u32) -> vec2u {
    var chunks = vec2u(0);
    for (var columns = among & ((1u << SIDE) - 1u); columns != 0u; columns &= columns - 1u) {
        let x = firstTrailingBit(columns);
        let rows = slots[me].sets[which].rows[x];
        chunks |= vec2u(u32(rows != 0u) << x, rows);
    }
    return chunks;
}

// Wakes the chunks around `area`, whose cells have been edited, and updates OCCUPIED for the chunks under it.
fn note_edit(area: vec4i) {
    add_chunks(present(), chunks_under(grown(area, HALO)));
    let chunks = vec4u(area) / CHUNK;
    for (var x = chunks.x; x <= chunks.z; x++) {
        for (var y = chunks.y; y <= chunks.w; y++) {
            let filled = u32(any_cell(present(), x, y, false).x != 0) << y;
            slots[me].sets[OCCUPIED].rows[x] = (slots[me].sets[OCCUPIED].rows[x] & ~(1u << y)) | filled;
        }
    }
}

fn clear_arena() {
    for (var x = 1u; x < SIDE - 1u; x++) {
        let chunks = slots[me].sets[0].rows[x] | slots[me].sets[1].rows[x] | slots[me].sets[OCCUPIED].rows[x];
        for (var rows = chunks; rows != 0u; rows &= rows - 1u) {
            for (var row = 0; row < i32(CHUNK); row++) {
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

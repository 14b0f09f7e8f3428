// Finds a piece of a slot's cells, and looks it up in the host's table of common shapes.

struct Shape {
    // For each row, the envelope in the low half and the live cells in the high one.
    rows: array<u32, SHAPE_SIDE>,
    // The ids of its objects, in five bits each. Ids are 1 to 31, and 0 ends the list, so an empty entry has 0.
    objects: u32,
    // Of a ship: how far a step takes it, and the box that it passes through, relative to the shape's corner.
    shift: vec2i,
    sweep: vec4i,
}

@group(0) @binding(2) var<storage, read> shapes: array<Shape>;

const UNKNOWN = ALL;

// A piece is sought in a window of 32 by 32 cells. Its rows there are in the scratch from this one on.
const FOUND = 32;

struct Piece {
    window: vec2i,
    // In the window.
    area: vec4i,
    // If not, it goes on beyond the window.
    is_whole: bool,
}

// The live cells that are connected to `seed` by hops of at most two cells in x and in y.
fn flood(buffer: u32, seed: vec2i) -> Piece {
    for (var y = 0; y < 32; y++) {
        scratch[FOUND + y][lane] = u32(y == 16) << 16u;
    }
    let window = seed - 16;
    var first = 16;
    var last = 16;
    var columns = 1u << 16u;
    var read = 0u;
    var has_grown = true;
    while has_grown {
        has_grown = false;
        for (var y = first - 2; y <= last + 2; y++) {
            if ((read >> u32(y)) & 1u) == 0u {
                scratch[y][lane] = row_at(buffer, window + vec2i(0, y));
                read |= 1u << u32(y);
            }
            var near = 0u;
            @unroll for (var nth = 0u; nth < 5u; nth++) {
                near |= scratch[FOUND + y + i32(nth) - 2][lane];
            }
            near |= (near << 1u) | (near >> 1u);
            let row = scratch[y][lane] & (near | (near << 1u) | (near >> 1u));
            if row != scratch[FOUND + y][lane] {
                // The piece has reached the window's margin, so it may go on outside.
                if (row & 0xc0000003u) != 0u || y < 4 || y >= 28 {
                    return Piece(window, vec4i(0), false);
                }
                scratch[FOUND + y][lane] = row;
                first = min(first, y);
                last = max(last, y);
                columns |= row;
                has_grown = true;
            }
        }
    }
    return Piece(window, vec4i(i32(firstTrailingBit(columns)), first, i32(firstLeadingBit(columns)), last), true);
}

// The index in the table of the shape whose envelope is `piece`, and whose live cells are the present cells inside that.
// UNKNOWN if there is none.
fn look_up(piece: Piece) -> u32 {
    if !piece.is_whole || any(piece.area.zw - piece.area.xy >= vec2i(i32(SHAPE_SIDE))) {
        return UNKNOWN;
    }
    var hash = 0u;
    for (var nth = 0; nth < i32(SHAPE_SIDE); nth++) {
        let y = piece.area.y + nth;
        var row = 0u;
        if y <= piece.area.w {
            let ever = scratch[FOUND + y][lane] >> u32(piece.area.x);
            row = ever | ((row_at(present(), piece.window + vec2i(piece.area.x, y)) & ever) << 16u);
        }
        scratch[nth][lane] = row;
        hash = (hash ^ row) * HASH_FACTOR;
        hash ^= hash >> 15u;
    }
    var entry = hash % arrayLength(&shapes);
    while shapes[entry].objects != 0u {
        var nth = 0;
        while nth < i32(SHAPE_SIDE) && shapes[entry].rows[nth] == scratch[nth][lane] {
            nth++;
        }
        if nth == i32(SHAPE_SIDE) {
            return entry;
        }
        entry = (entry + 1u) % arrayLength(&shapes);
    }
    return UNKNOWN;
}

// Adds a shape's cells to the present ones, or takes them away. Returns the box around them.
fn flip_shape(entry: u32, corner: vec2i) -> vec4i {
    var last = vec2i(0);
    for (var y = 0; y < i32(SHAPE_SIDE); y++) {
        let row = shapes[entry].rows[y] >> 16u;
        if row != 0u {
            flip(present(), corner + vec2i(0, y), row);
            last = vec2i(max(last.x, i32(firstLeadingBit(row))), y);
        }
    }
    return vec4i(corner, corner + last);
}

fn count(entry: u32) {
    for (var objects = shapes[entry].objects; objects != 0u; objects >>= 5u) {
        slots[me].counts[(objects & 31u) / 2u] += 1u << (16u * (objects & 1u));
    }
}

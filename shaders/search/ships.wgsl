// Lifts ships out of a slot's arena and puts them back, by the reasoning in `search/ships.rs`.

fn area_at(ship: Ship, step: u32) -> vec4i {
    return ship.box_at_step_0 + ship.shift.xyxy * i32(step);
}

fn corner_of(ship: Ship) -> vec2i {
    return area_at(ship, slots[me].step).xy - shapes[ship.shape].sweep.xy;
}

// The chunks that must have no live cells until the next inspection.
fn path(ship: Ship) -> vec2u {
    return chunks_under(grown(joined(area_at(ship, slots[me].step), area_at(ship, slots[me].next_inspection)), HALO + 1u));
}

// Both boxes move by a constant amount in each step. This finds the steps at which they are within two cells on each
// axis, and tests whether those two intervals overlap, from now on.
fn may_meet(ship: Ship, other: Ship) -> bool {
    let closing = ship.shift - other.shift;
    let apart = area_at(other, slots[me].step) - area_at(ship, slots[me].step).zwxy;
    let least = apart.xy - 2;
    let most = apart.zw + 2;
    let keeps_pace = closing == vec2i(0);
    if any(keeps_pace & ((least > vec2i(0)) | (most < vec2i(0)))) {
        return false;
    }
    let times = vec4i(least, most) / select(closing, vec2i(1), keeps_pace).xyxy;
    let first = select(min(times.xy, times.zw) - 1, vec2i(0), keeps_pace);
    let last = select(max(times.xy, times.zw) + 1, vec2i(0x7fffffff), keeps_pace);
    return max(0, max(first.x, first.y)) <= min(last.x, last.y);
}

fn try_lifting(seed: vec2i) {
    let piece = flood(present(), seed);
    let entry = look_up(piece);
    let ships = slots[me].ship_count;
    if entry == UNKNOWN || all(shapes[entry].shift == vec2i(0)) || ships == i32(MAX_SHIPS) {
        return;
    }
    let corner = piece.window + piece.area.xy;
    let shift = shapes[entry].shift;
    let ship = Ship(shapes[entry].sweep + (corner - shift * i32(slots[me].step)).xyxy, shift, entry);
    for (var nth = 0; nth < ships; nth++) {
        if may_meet(ship, slots[me].ships[nth]) {
            return;
        }
    }
    note_edit(flip_shape(entry, corner));
    slots[me].ships[ships] = ship;
    slots[me].ship_count++;
}

// Puts back each ship that has live cells near its path, and guards the paths of the others. Returns false if a ship
// that must be put back is outside the arena.
fn restore_threatened_ships() -> bool {
    var nth = 0;
    while nth < slots[me].ship_count {
        let ship = slots[me].ships[nth];
        let chunks = path(ship);
        nth++;
        if (extent(OCCUPIED, chunks.x).y & chunks.y) != 0u {
            let corner = corner_of(ship);
            if any(corner < vec2i(i32(CHUNK))) || any(corner > vec2i(i32((SIDE - 1u) * CHUNK - SHAPE_SIDE))) {
                return false;
            }
            note_edit(flip_shape(ship.shape, corner));
            slots[me].ship_count--;
            slots[me].ships[nth - 1] = slots[me].ships[slots[me].ship_count];
            nth = 0;
        }
    }
    clear_set(GUARDED);
    for (nth = 0; nth < slots[me].ship_count; nth++) {
        add_chunks(GUARDED, path(slots[me].ships[nth]));
    }
    return true;
}

// Whether every ship is out of reach of the sleeping cells, on a side that it will not come back from.
fn ships_have_left() -> bool {
    let chunks = extent(OCCUPIED, ALL);
    let ends = vec4i(vec4u(firstTrailingBit(chunks), firstLeadingBit(chunks) + 1u) * CHUNK);
    let bounds = grown(ends - vec4i(0, 0, 1, 1), HALO + 1u);
    for (var nth = 0; nth < slots[me].ship_count && chunks.x != 0u; nth++) {
        let ship = slots[me].ships[nth];
        let area = area_at(ship, slots[me].step);
        if !any(((ship.shift >= vec2i(0)) & (area.xy > bounds.zw)) | ((ship.shift <= vec2i(0)) & (area.zw < bounds.xy))) {
            return false;
        }
    }
    return true;
}

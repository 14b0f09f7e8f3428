// Changes scattered texels. A texture cannot be read and written in one dispatch, so `gather` or
// `blend` works out their new cells in a buffer, and `commit` stores them.

struct Patch {
    cells: Texel,
    at: vec2i,
    first_cell: vec2i,
}

// Whether the live cells of an edit are drawn on dead cells, and on live ones. Each is all ones or all zeros.
struct DrawsOn {
    dead: u32,
    live: u32,
    padding: vec2u,
}

@group(1) @binding(0) var<storage, read_write> patches: array<Patch>;
@group(1) @binding(1) var<uniform> draws_on: DrawsOn;

fn wrapped(along: i32, side: i32) -> i32 {
    if !WRAPS {
        return along;
    }
    let rest = i32(u32(select(along, -1 - along, along < 0)) % u32(side));
    return select(rest, side - 1 - rest, along < 0);
}

// Adds, to texels of some sheet's halo, the cells that this sheet has for them.
@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&patches) {
        return;
    }
    var cells = patches[id.x].cells;
    let first = patches[id.x].first_cell;
    let end = sheet.corner + sheet.size;
    @unroll for (var row = 0u; row < 2u; row++) {
        let y = wrapped(first.y + i32(row), sheet.field_size.y);
        var done = select(64, 0, y >= sheet.corner.y && y < end.y);
        // A run ends with its texel or with the field, which may be narrow enough to come round many times.
        while done < 64 {
            let x = wrapped(first.x + done, sheet.field_size.x);
            let skip = x & 63;
            let run = min(64 - max(done, skip), select(64, sheet.field_size.x - x, x < sheet.field_size.x));
            if x >= sheet.corner.x && x < end.x {
                let texel = load(texel_of(vec2i(x, y)));
                @unroll for (var plane = 0u; plane < PLANES; plane++) {
                    let words = select(texel[plane].xy, texel[plane].zw, (y & 1) == 1);
                    let placed = moved(words & cells_between(skip, skip + run), done - skip);
                    cells[plane] |= select(vec4u(placed, 0, 0), vec4u(0, 0, placed), row == 1u);
                }
            }
            done += run;
        }
    }
    patches[id.x].cells = cells;
}

@compute @workgroup_size(64)
fn blend(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&patches) {
        return;
    }
    let above = patches[id.x].cells;
    let below = load(patches[id.x].at);
    let is_live = below[0] | above_state_one(below);
    let is_drawn = (~is_live & vec4u(draws_on.dead)) | (is_live & vec4u(draws_on.live));
    let is_covered = above[0] | above_state_one(above);
    @unroll for (var plane = 0u; plane < PLANES; plane++) {
        patches[id.x].cells[plane] = (below[plane] & ~is_covered) | (above[plane] & is_drawn);
    }
}

// Leaves the patches empty, ready for the next `gather`.
@compute @workgroup_size(64)
fn commit(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&patches) {
        store(patches[id.x].at, patches[id.x].cells);
        patches[id.x].cells = Texel();
    }
}

// The strip kernel for adapters with subgroups. Neighbouring strips pass their edges to each other,
// and the last invocation of the subgroup is the halo for all the rest.

struct Lane {
    // For the halo, the strip after the subgroup's last.
    top: vec2i,
    // For the halo, the strip before the subgroup's first. Otherwise the same as `top`.
    west_top: vec2i,
    rows_to_write: u32,
    west_lane: u32,
    east_lane: u32,
}

fn is_split(column: u32) -> bool {
    return COLUMNS == 1u;
}

fn sources(lane: Lane, column: u32) -> Halves {
    let own = select(lane.west_top, lane.top, column == 0u) + vec2i(i32(column), 0);
    return Halves(own, select(own, lane.west_top, is_split(column)));
}

// Only one bit of each word crosses. Where shuffles are dear, all four go in one.
fn exchange(lane: Lane, edge: Texel, is_eastward: bool) -> Texel {
    let neighbour = select(lane.west_lane, lane.east_lane, is_eastward);
    var beyond: Texel;
    for (var plane = 0u; plane < PLANES; plane++) {
        if PACKS_EDGES {
            let bits = select(edge[plane] >> vec4u(31), edge[plane] & vec4u(1), is_eastward);
            let all_four = subgroupShuffle(bits.x | (bits.y << 1u) | (bits.z << 2u) | (bits.w << 3u), neighbour);
            beyond[plane] = select(vec4u(all_four) << vec4u(31, 30, 29, 28), vec4u(all_four) >> vec4u(0, 1, 2, 3), is_eastward);
        } else {
            beyond[plane] = subgroupShuffle(edge[plane], neighbour);
        }
    }
    return beyond;
}

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_subgroups) subgroups: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) size: u32,
    @builtin(subgroup_invocation_id) id: u32,
) {
    let lanes = min(size, WORKGROUP);
    let first = (workgroup.x * subgroups + subgroup) * (lanes - 1u);
    let is_halo = id == lanes - 1u;
    let top = top_of_strip(first + id);
    let west_top = select(top, top_of_strip(max(first, 1u) - 1u), is_halo);
    let rows_to_write = select(u32(sheet.strip_height), 0u, is_halo);
    let lane = Lane(top, west_top, rows_to_write, (id - 1u) & (lanes - 1u), (id + 1u) & (lanes - 1u));
    walk(lane, subgroupAny(is_awake(lane)));
}

// The strip kernel for adapters with subgroups. Neighbouring strips pass their edges to each other,
// and the last invocation of the subgroup is the halo for all the rest.

struct Lane {
    // For the halo, the strip after the subgroup's last.
    top: vec2i,
    // For the halo, the strip before the subgroup's first. Otherwise the same as `top`.
    west_top: vec2i,
    is_halo: bool,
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

fn neighbour(lane: Lane, is_eastward: bool) -> u32 {
    return select(lane.west_lane, lane.east_lane, is_eastward);
}

// Only one bit of each word crosses. Where shuffles are dear, all of a plane's go in one.
fn send(lane: Lane, edge: Batch, is_eastward: bool) -> Packet {
    var packet: Packet;
    if PACKS_EDGES {
        @unroll for (var plane = 0u; plane < PLANES; plane++) {
            @unroll for (var pair = 0u; pair < ROW_PAIRS; pair++) {
                let bits = select(edge[pair][plane] >> vec4u(31), edge[pair][plane] & vec4u(1), is_eastward);
                @unroll for (var word = 0u; word < 4u; word++) {
                    packet[plane] |= bits[word] << (4u * pair + word);
                }
            }
            packet[plane] = subgroupShuffle(packet[plane], neighbour(lane, is_eastward));
        }
    }
    return packet;
}

fn receive(lane: Lane, packet: Packet, edge: Texel, pair: u32, is_eastward: bool) -> Texel {
    var carried: Texel;
    @unroll for (var plane = 0u; plane < PLANES; plane++) {
        if PACKS_EDGES {
            @unroll for (var word = 0u; word < 4u; word++) {
                let place = 4u * pair + word;
                carried[plane][word] = select(extractBits(packet[plane], place, 1u), (packet[plane] >> place) << 31u, is_eastward);
            }
        } else {
            // The word is shifted after the shuffle, so that a compiler can join this shift and the stage's own into one
            // funnel shift.
            let beside = subgroupShuffle(edge[plane], neighbour(lane, is_eastward));
            carried[plane] = select(beside >> vec4u(31), beside << vec4u(31), is_eastward);
        }
    }
    return carried;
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
    let lane = Lane(top, west_top, is_halo, (id - 1u) & (lanes - 1u), (id + 1u) & (lanes - 1u));
    walk(lane, subgroupAny(is_awake(lane)));
}

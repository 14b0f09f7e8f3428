// The strip kernel for any adapter. Each invocation carries its own halo, as one more column.

struct Lane {
    top: vec2i,
    is_halo: bool,
}

fn is_split(column: u32) -> bool {
    return column == COLUMNS;
}

fn sources(lane: Lane, column: u32) -> Halves {
    let own = lane.top + vec2i(i32(column), 0);
    return Halves(own, select(own, lane.top - vec2i(1, 0), is_split(column)));
}

fn send(lane: Lane, edge: Batch, is_eastward: bool) -> Packet {
    return Packet();
}

fn receive(lane: Lane, packet: Packet, edge: Texel, pair: u32, is_eastward: bool) -> Texel {
    return carries(edge, is_eastward);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < u32(sheet.strip_count) {
        let lane = Lane(top_of_strip(id.x), false);
        walk(lane, is_awake(lane));
    }
}

// A number of cells in 16 bits. `cells/pattern/sample.rs` explains the format.

const BELOW_ONE = 0x3f000000u;

fn encode(cells: f32) -> u32 {
    return min((max(bitcast<u32>(cells), BELOW_ONE) - BELOW_ONE) >> 13u, 0xfffeu);
}

fn decode(code: u32) -> f32 {
    return select(bitcast<f32>((code << 13u) + BELOW_ONE), 0.0, code == 0u);
}

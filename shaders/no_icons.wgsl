// For field.wgsl: a cell is all of one colour.

fn with_icon(colour: vec3f, state: u32, within_cell: vec2f) -> vec3f {
    return colour;
}

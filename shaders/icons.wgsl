// For field.wgsl: each state has an icon, in 16 rows of 16.

@group(0) @binding(3) var icons: texture_2d<u32>;

fn with_icon(colour: vec3f, state: u32, within_cell: vec2f) -> vec3f {
    // The first pixel of a cell is the grid line's.
    let within_icon = (within_cell * view.scale - 1) / max(view.scale - 1, 1);
    let pixel = clamp(floor(within_icon * view.icon_side), vec2f(0), vec2f(view.icon_side - 1));
    let corner = vec2f(vec2u(state & 15u, (state >> 4u) & 15u)) * view.icon_side;
    return select(vec3f(textureLoad(icons, vec2i(corner + pixel), 0).rgb) / 255, colour, state == 0u);
}

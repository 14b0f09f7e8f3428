// Temporal blocking: DEPTH generations a dispatch, all in registers.
//
// An invocation walks down a strip, COLUMNS texels wide. It loads a batch of ROW_PAIRS pairs of rows, which
// passes through DEPTH stages. A stage remembers the two rows before the batch, and hands on as many rows
// as it took, one generation older. So a texel is read and written once in DEPTH generations.
//
// A stage looks to one side only, which moves the cells one column; the next looks the other way and
// moves them back. The columns form a ring, closed by a halo: 32 cells from the east of the strip in
// the low half of its words, and 32 from the west in the high half.
//
// A form of the kernel supplies SPAN, the columns that an invocation holds, and these:
//   sources(lane, column)      the texels that a column's low and high halves start from;
//   is_split(column)           whether those can differ;
//   send(lane, edge, is_eastward)      any trade of a whole batch's carries, given the column that they leave;
//   receive(lane, packet, edge, pair, is_eastward)  one pair's carries from beyond the other end of the span.

const LOW_HALF = 0x0000ffffu;
const HIGH_HALF = 0xffff0000u;

// One column of the rows in flight.
alias Batch = array<Texel, ROW_PAIRS>;

// The carries of a batch, a bit for each word.
alias Packet = array<u32, PLANES>;

struct Halves {
    low: vec2i,
    high: vec2i,
}

// Strips are numbered across the sheet and then down, so that no invocation idles at the end of a row.
fn top_of_strip(strip: u32) -> vec2i {
    let across = (u32(sheet.texels.x) + COLUMNS - 1u) / COLUMNS;
    return vec2i(i32(strip % across * COLUMNS), i32(strip / across) * sheet.strip_height);
}

fn fetch(lane: Lane, column: u32, down: i32) -> Texel {
    let halves = sources(lane, column);
    var texel = load(halves.low + vec2i(0, down));
    if is_split(column) {
        let high = load(halves.high + vec2i(0, down));
        @unroll for (var plane = 0u; plane < PLANES; plane++) {
            texel[plane] = (texel[plane] & vec4u(LOW_HALF)) | (high[plane] & vec4u(HIGH_HALF));
        }
    }
    return texel;
}

// The cells of a column that are between the side walls, after they have moved `drift` to the west.
fn between_walls(lane: Lane, column: u32, drift: i32) -> vec2u {
    let halves = sources(lane, column);
    let wall = -drift - vec2i(first_cell(halves.low).x, first_cell(halves.high).x);
    let low = cells_between(wall.x, wall.x + sheet.field_size.x);
    let high = cells_between(wall.y, wall.y + sheet.field_size.x);
    return (low & vec2u(LOW_HALF)) | (high & vec2u(HIGH_HALF));
}

// All ones in the halves whose row `down` is between the top and bottom walls.
fn between_floors(lane: Lane, down: i32) -> u32 {
    let y = down + vec2i(first_cell(sources(lane, 0u).low).y, first_cell(sources(lane, SPAN - 1u).high).y);
    let halves = select(vec2u(0), vec2u(LOW_HALF, HIGH_HALF), vec2u(y) < vec2u(u32(sheet.field_size.y)));
    return halves.x | halves.y;
}

// The cells that a stage shifts out of a texel, where they belong in the words of the next one.
fn carries(cells: Texel, is_eastward: bool) -> Texel {
    var bits: Texel;
    @unroll for (var plane = 0u; plane < PLANES; plane++) {
        bits[plane] = select(cells[plane] >> vec4u(31), cells[plane] << vec4u(31), is_eastward);
    }
    return bits;
}

// Summarises both rows of a texel, given the carries from the side that the stage looks to.
fn survey(own: Texel, carried: Texel, is_eastward: bool) -> array<Summary, 2> {
    var west: array<Row, 2>;
    var east: array<Row, 2>;
    @unroll for (var plane = 0u; plane < PLANES; plane++) {
        let before = select((own[plane] << vec4u(1)) | carried[plane], own[plane], is_eastward);
        let after = select(own[plane], (own[plane] >> vec4u(1)) | carried[plane], is_eastward);
        west[0][plane] = before.xy;
        west[1][plane] = before.zw;
        east[0][plane] = after.xy;
        east[1][plane] = after.zw;
    }
    return array(summarise(west[0], east[0]), summarise(west[1], east[1]));
}

fn is_awake(lane: Lane) -> bool {
    var is_all_asleep = 1u;
    let end = select(0, min(lane.top.y + sheet.strip_height, sheet.texels.y), !lane.is_halo);
    for (var row = lane.top.y & ~31; row < end && is_all_asleep != 0u; row += 32) {
        @unroll for (var column = 0u; column < COLUMNS; column++) {
            is_all_asleep &= is_asleep[(row >> 5u) * sheet.texels.x + min(lane.top.x + i32(column), sheet.texels.x - 1)];
        }
    }
    return is_all_asleep == 0u;
}

// A strip is skipped by ending its loop at once, because a software adapter runs both sides of a branch.
fn walk(lane: Lane, has_work: bool) {
    var inside: array<array<vec2u, 2>, SPAN>;
    if HAS_WALLS {
        @unroll for (var column = 0u; column < SPAN; column++) {
            inside[column] = array(between_walls(lane, column, 1), between_walls(lane, column, 0));
        }
    }

    var remembered: array<array<array<Summary, 2>, SPAN>, DEPTH>;
    const LAG = i32(DEPTH / 2u);
    let end = select(-LAG, sheet.strip_height + LAG, has_work);
    for (var first = -LAG; first < end; first += i32(ROW_PAIRS)) {
        var cells: array<Batch, SPAN>;
        @unroll for (var pair = 0u; pair < ROW_PAIRS; pair++) {
            @unroll for (var column = 0u; column < SPAN; column++) {
                cells[column][pair] = fetch(lane, column, first + i32(pair));
            }
        }
        @unroll for (var stage = 0u; stage < DEPTH; stage++) {
            // A strip starts with rows from the one above, and each pair of them is of use to one more stage.
            // Only the loop over `first` is left after unrolling, so `continue` goes on to the next batch.
            if TRIMS_OVERLAP && stage % ROW_PAIRS == 0u && first + LAG + i32(ROW_PAIRS) <= i32(stage) {
                continue;
            }
            const is_eastward = stage % 2u == 0u;
            const edge = select(SPAN - 1u, 0u, is_eastward);
            let packet = send(lane, cells[edge], is_eastward);
            @unroll for (var pair = 0u; pair < ROW_PAIRS; pair++) {
                let y = 2 * (first + i32(pair)) - i32(stage);
                let floors = vec2u(between_floors(lane, y - 1), between_floors(lane, y));
                // Each column needs the old cells of the one beside it, so that one goes first.
                var carried = receive(lane, packet, cells[edge][pair], pair, is_eastward);
                @unroll for (var nth = 0u; nth < SPAN; nth++) {
                    const column = select(nth, SPAN - 1u - nth, is_eastward);
                    let old = remembered[stage][column];
                    let fresh = survey(cells[column][pair], carried, is_eastward);
                    var texel = next(!is_eastward, old[0], old[1], fresh[0], fresh[1]);
                    if HAS_WALLS {
                        @unroll for (var plane = 0u; plane < PLANES; plane++) {
                            texel[plane] &= inside[column][stage % 2u].xyxy & floors.xxyy;
                        }
                    }
                    carried = carries(cells[column][pair], is_eastward);
                    cells[column][pair] = texel;
                    remembered[stage][column] = fresh;
                }
            }
        }
        @unroll for (var pair = 0u; pair < ROW_PAIRS; pair++) {
            let down = first + i32(pair) - LAG;
            if (u32(down) < u32(sheet.strip_height)) & !lane.is_halo {
                @unroll for (var column = 0u; column < COLUMNS; column++) {
                    store(lane.top + vec2i(i32(column), down), cells[column][pair]);
                }
            }
        }
    }
}

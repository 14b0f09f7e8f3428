//! NumPy's `.npy`: a state for each cell, indexed `[y, x]`.

use std::io::{self, BufRead, Write};

use npyz::{DType, Deserialize, NpyFile, NpyHeader, Order, TypeChar, WriterBuilder};

use super::{not_cells, read_rows, write_rows};
use crate::cells::{Pattern, Rect, State, Symmetry, World};
use crate::documents::format::ReadError;

type File<'a> = NpyFile<&'a mut dyn BufRead>;

pub(super) fn read(source: &mut dyn BufRead, memory: u64) -> Result<(Pattern, Rect), ReadError> {
    let file = NpyFile::new(source).map_err(|error| match error.kind() {
        io::ErrorKind::InvalidData => not_cells("the array's header is damaged; save it again with numpy.save"),
        _ => error.into(),
    })?;
    let kind = match file.dtype() {
        DType::Plain(kind) => Some((kind.type_char(), kind.size_field())),
        _ => None,
    };
    match kind {
        // As in NumPy, any byte but 0 is true. Pillow's is 255.
        Some((TypeChar::Bool, _)) => {
            let (header, source, mut byte) = (file.header().clone(), file.into_inner(), [0]);
            let values = std::iter::repeat_with(|| source.read_exact(&mut byte).map(|()| byte[0].min(1).into()));
            read_values(&header, memory, values)
        }
        Some((TypeChar::Uint, 1)) => read_as::<u8>(file, memory, f64::from),
        Some((TypeChar::Uint, 2)) => read_as::<u16>(file, memory, f64::from),
        Some((TypeChar::Uint, 4)) => read_as::<u32>(file, memory, f64::from),
        Some((TypeChar::Uint, 8)) => read_as(file, memory, |it: u64| it as f64),
        Some((TypeChar::Int, 1)) => read_as::<i8>(file, memory, f64::from),
        Some((TypeChar::Int, 2)) => read_as::<i16>(file, memory, f64::from),
        Some((TypeChar::Int, 4)) => read_as::<i32>(file, memory, f64::from),
        Some((TypeChar::Int, 8)) => read_as(file, memory, |it: i64| it as f64),
        // `numpy.zeros` makes these unless it is told otherwise.
        Some((TypeChar::Float, 4)) => read_as::<f32>(file, memory, f64::from),
        Some((TypeChar::Float, 8)) => read_as::<f64>(file, memory, f64::from),
        _ => Err(not_cells(format!("the array's type is {}; save it as uint8 or bool", file.dtype().descr()))),
    }
}

fn read_as<T: Deserialize>(file: File, memory: u64, value_of: impl Fn(T) -> f64) -> Result<(Pattern, Rect), ReadError> {
    let (header, values) = (file.header().clone(), file.data::<T>().map_err(|error| not_cells(error.to_string()))?);
    read_values(&header, memory, values.map(|value| value.map(&value_of)))
}

fn read_values(
    header: &NpyHeader,
    memory: u64,
    mut values: impl Iterator<Item = io::Result<f64>>,
) -> Result<(Pattern, Rect), ReadError> {
    let &[height, width] = header.shape() else {
        return Err(not_cells(format!("the array's shape is {:?}, and cells have two dimensions", header.shape())));
    };
    let is_by_columns = header.order() == Order::Fortran;
    let (cells, _) =
        read_rows(if is_by_columns { [height, width] } else { [width, height] }, memory, |line, states| {
            for ((along, state), value) in (0..).zip(states).zip(&mut values) {
                let value = value?;
                *state = value as State;
                if f64::from(*state) != value {
                    let place = if is_by_columns { [along, line] } else { [line, along] };
                    return Err(not_cells(format!(
                        "the array has {value} at {place:?}, and a state is a whole number from 0 to 255"
                    )));
                }
            }
            Ok(())
        })?;
    Ok((if is_by_columns { cells.transformed(Symmetry::Transpose) } else { cells }, Rect::new(0, 0, width, height)))
}

pub(super) fn write(world: &World, frame: Rect, out: &mut impl Write) -> io::Result<()> {
    let options = npyz::WriteOptions::<State>::new().default_dtype().shape(&[frame.height, frame.width]);
    let mut writer = options.writer(out).begin_nd()?;
    write_rows(world, frame, |row| writer.extend(row.iter().copied()))?;
    writer.finish()
}

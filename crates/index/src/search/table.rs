//! Rows for some of many numbered things, in the order in which they were added.

/// Room that is never touched costs nothing, while growing copies every row.
const USUAL_ROWS: usize = 1 << 14;

pub struct Table<T> {
    /// One more than each thing's position in `rows`, or 0.
    slots: Vec<u32>,
    pub rows: Vec<(usize, T)>,
}

impl<T: Default> Table<T> {
    pub fn new(things: usize) -> Table<T> {
        Table { slots: vec![0; things], rows: Vec::with_capacity(things.min(USUAL_ROWS)) }
    }

    pub fn get_mut(&mut self, id: usize) -> Option<&mut T> {
        Some(&mut self.rows[self.slots[id].checked_sub(1)? as usize].1)
    }

    #[inline(always)]
    pub fn entry(&mut self, id: usize) -> &mut T {
        if self.slots[id] == 0 {
            self.rows.push((id, T::default()));
            self.slots[id] = self.rows.len() as u32;
        }
        &mut self.rows[self.slots[id] as usize - 1].1
    }
}

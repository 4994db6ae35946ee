// What the built-in functions and the back end agree on. Both read this file.
#pragma once

// A generic pointer to global memory is its address. One to the chip has such a number in its upper half.
enum GenericTag { generic_local = 0x7fff0001, generic_private = 0x7fff0002 };

// The arguments of __fpga_item. The first six have one for each axis, and all but the offset are a Query's.
enum ItemNumber {
  item_local_id = 0,
  item_group_id = 3,
  item_local_size = 6,
  item_global_size = 9,
  item_groups = 12,
  item_dimensions = 15,
  item_global_offset = 16,
};

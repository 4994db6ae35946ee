// The types of elements.js.

type Content = Node | string | null | Content[];

interface Column<Row> {
  title: string;
  value: (row: Row) => number | string | null;  // rows are sorted by this
  format?: (value: number) => string;           // only a column of numbers has one
  text?: (row: Row) => string;                  // what a search looks in, if not the value
  show?: (row: Row) => Content;
}

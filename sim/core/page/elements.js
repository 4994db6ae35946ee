// The parts of a page. Text only ever becomes text nodes, so no name can turn into markup.
'use strict';

/** @returns {any} */
const page_data = () => JSON.parse(String(/** @type {HTMLElement} */ (document.getElementById('data')).textContent));

/** @param {Element} parent @param {Content} content */
function append(parent, content) {
  if (Array.isArray(content)) content.forEach(part => append(parent, part));
  else if (content !== null) parent.append(content);
}

/** @param {Element} parent @param {Content} content */
function refill(parent, content) {
  parent.textContent = '';
  append(parent, content);
}

/**
 * @template {Element} Made
 * @param {Made} made @param {Record<string, string | number>} attributes @param {Content} content
 */
function filled(made, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  append(made, content);
  return made;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string | number>} attributes @param {Content[]} content
 */
const element = (tag, attributes = {}, ...content) => filled(document.createElement(tag), attributes, content);

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Content[]} content */
const shape = (tag, attributes = {}, ...content) =>
  filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, content);

/** @param {string} text */
const code = text => element('code', {}, text);
/** @param {Content[]} content */
const strong = (...content) => element('strong', {}, content);
/** @param {Content[]} content */
const note = (...content) => element('p', {class: 'note'}, content);
/** @param {string} title @param {Content[]} content */
const banner = (title, ...content) => element('p', {class: 'banner'}, strong(title), ' ', content);
/** @param {Content[]} content */
const controls = (...content) => element('div', {class: 'controls'}, content);
/** @param {string} colour */
const swatch = colour => element('span', {class: 'swatch', style: `background: ${colour}`});
/** @param {[string, string][]} entries names and colours */
const legend = entries =>
  element('ul', {class: 'legend'}, entries.map(([name, colour]) => element('li', {}, swatch(colour), name)));
/** @param {string} label @param {string} value */
const tile = (label, value, remark = '') =>
  element('div', {class: 'tile'}, element('dt', {}, label), element('dd', {}, strong(value), ' ', remark));

/** @param {string} id @param {string} title @param {Content[]} content */
const section = (id, title, ...content) => element('section', {id}, element('h2', {}, title), content);

/** @param {(HTMLElement | null)[]} sections */
const side_by_side = (...sections) => (sections.some(Boolean) ? element('div', {class: 'pair'}, sections) : null);

/** @param {string} label @param {() => void} act */
function button(label, act) {
  const made = element('button', {type: 'button'}, label);
  made.addEventListener('click', act);
  return made;
}

/**
 * A menu. It calls `choose` at once, and again at each change.
 * @param {string} label @param {string[]} options @param {(index: number) => void} choose
 */
function menu(label, options, choose, first = 0) {
  const select = element('select', {'aria-label': label}, options.map(text => element('option', {}, text)));
  select.selectedIndex = first;
  select.addEventListener('change', () => choose(select.selectedIndex));
  choose(first);
  return element('label', {}, element('span', {}, label), select);
}

/** @param {string} label @param {(on: boolean) => void} set */
function checkbox(label, set, is_checked = false) {
  const box = element('input', {type: 'checkbox'});
  box.checked = is_checked;
  box.addEventListener('change', () => set(box.checked));
  return element('label', {}, box, label);
}

/** @param {number | string | null} one @param {number | string | null} other */
function order_of(one, other) {
  if (one === null || other === null) return Number(one !== null) - Number(other !== null);
  return one < other ? -1 : Number(one > other);
}

/**
 * A table that can be sorted and searched, and that shows some rows at a time.
 * @template Row
 * @param {Row[]} rows @param {Column<Row>[]} columns
 */
function table(rows, columns, at_first = 12) {
  const body = element('tbody');
  const footer = element('div', {class: 'controls'});
  const sorted = rows.slice();
  let shown = at_first;
  let sought = '';

  /** @param {Row} row @param {Column<Row>} column @returns {Content} */
  function cell(row, column) {
    if (column.show) return column.show(row);
    const value = column.value(row);
    return value === null ? '–' : typeof value === 'number' && column.format ? column.format(value) : String(value);
  }

  /** @param {Row} row */
  const matches = row =>
    columns.some(column => String((column.text || column.value)(row)).toLowerCase().includes(sought));
  /** @param {Column<Row>} column */
  const class_of = column => ({class: column.format ? 'number' : 'text'});

  function draw() {
    const found = sought ? sorted.filter(matches) : sorted;
    refill(body, found.slice(0, shown).map(row =>
      element('tr', {}, columns.map(column => element('td', class_of(column), cell(row, column))))));
    remark.textContent = `${as_whole(Math.min(shown, found.length))} of ${counted(found.length, 'row')}`;
    more.hidden = found.length <= shown;
  }

  const headings = columns.map(column => {
    const heading = element('th', {...class_of(column), scope: 'col'}, button(column.title, () => {
      const before = heading.getAttribute('aria-sort');
      const falls = before === null ? Boolean(column.format) : before === 'ascending';
      headings.forEach(other => other.removeAttribute('aria-sort'));
      heading.setAttribute('aria-sort', falls ? 'descending' : 'ascending');
      sorted.sort((one, other) => (falls ? -1 : 1) * order_of(column.value(one), column.value(other)));
      draw();
    }));
    return heading;
  });
  const remark = element('span', {class: 'note', 'aria-live': 'polite'});
  const more = button('Show more', () => {
    shown += 100;
    draw();
  });
  const search = element('input', {type: 'search', placeholder: 'Search', 'aria-label': 'Search the table'});
  search.addEventListener('input', () => {
    sought = search.value.toLowerCase();
    draw();
  });
  if (rows.length > at_first) append(footer, [search, more, remark]);
  draw();
  const grid = element('table', {}, element('thead', {}, element('tr', {}, headings)), body);
  return element('div', {}, element('div', {class: 'scrolls'}, grid), footer);
}

/**
 * @param {string} kind @param {string} title @param {Content} top
 * @param {(HTMLElement | null)[]} sections each with an id and a heading, here or in its children
 */
function show_page(kind, title, top, sections) {
  const main = element('main', {}, sections);
  const links = Array.from(main.querySelectorAll('section'), part =>
    element('a', {href: `#${part.id}`}, part.id[0].toUpperCase() + part.id.slice(1)));
  append(document.body, [
    element('header', {}, element('p', {class: 'kind'}, `triveni · ${kind}`), element('h1', {}, title), top),
    element('nav', {'aria-label': 'Sections'}, links), main,
  ]);
  document.dispatchEvent(new Event('shown'));
}

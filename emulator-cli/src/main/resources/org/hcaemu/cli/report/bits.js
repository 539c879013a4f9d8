'use strict';
// What the report and the atlas share: reading fields from bytes, and drawing them. Text enters the page only as text.

const data = JSON.parse(document.getElementById('data').textContent);
const LETTERS_PER_BIT = innerWidth < 1300 ? 1.6 : 2.3;
const byId = id => document.getElementById(id);
const hex = value => '0x' + value.toString(16);
const numberText = value => value < 10 ? value.toString() : hex(value);
const offsetText = offset => '0x' + offset.toString(16).padStart(2, '0');

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function toggleTheme() {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = dark ? 'light' : 'dark';
}

/** The numbers and byte arrays of a structure within so many bits, with nested structures and lists taken apart. */
function leavesOf(layout, end, prefix = '', base = 0) {
  return layout.fields.flatMap(field => {
    const start = base + field.offset;
    const room = Math.floor(Math.max(0, end - start) / field.width);
    const count = field.count || room;
    if (field.count !== 1 && field.width === 8 && !field.nested && !field.values) {
      const width = 8 * Math.min(count, room);
      return width ? [{...field, name: prefix + field.name, offset: start, width, count: 1, isBytes: true}] : [];
    }
    return Array.from({length: count}, (unused, i) => {
      const name = prefix + field.name + (field.count === 1 ? '' : `[${i}]`);
      const offset = start + i * field.width;
      if (field.nested) return leavesOf(data.layouts[field.nested], end, name + '.', offset);
      return i < room ? [{...field, name, offset, count: 1}] : [];
    }).flat();
  });
}

/** Reads bits from a structure's hex digits. */
function readBits(digits, offset, width) {
  const end = Math.ceil((offset + width) / 4);
  const value = BigInt('0x0' + digits.slice(offset >> 2, end));
  return BigInt.asUintN(width, value >> BigInt(4 * end - offset - width));
}

const namedValue = (field, value) => field.values ? data.enumerations[field.values][value] : undefined;

function valueText(field, value) {
  if (field.isBytes) return '0x' + value.toString(16).padStart(field.width / 4, '0');
  return namedValue(field, value)?.[0] ?? numberText(value);
}

/** The fields of a structure with their values, each marked if it differs from that in the digits before. */
function readFields(layout, digits, before) {
  return leavesOf(layout, 4 * digits.length).map(field => {
    const value = readBits(digits, field.offset, field.width);
    const comparable = before !== undefined && field.offset + field.width <= 4 * before.length;
    const old = comparable ? readBits(before, field.offset, field.width) : value;
    return {...field, value, old, changed: old !== value};
  });
}

const endOf = field => field.offset + field.width * (field.count || 1);
const labelOf = field => field.name + (field.count === 1 ? '' : `[${field.count || ''}]`);

function bitsText(field) {
  if (field.nested || field.count !== 1 || field.isBytes) return '';
  const before = field.offset % 32;
  const high = (before + field.width <= 32 ? 31 : 63) - before;
  return field.width === 1 ? `${high}` : `${high}:${high - field.width + 1}`;
}

function drawBox(field, start, digits) {
  const first = Math.max(field.offset, start);
  const width = Math.min(endOf(field), start + 32) - first;
  const label = digits === undefined ? labelOf(field) : field.name.replace(/.*\./, '');
  const upright = label.length > 2.6 * width && (width <= 2 || digits === undefined);
  const quiet = digits !== undefined && upright && !field.value && !field.changed && field.name !== 'owner';
  const box = element('div', 'box field', element('span', upright && !quiet ? 'upright' : '', quiet ? '' : label));
  box.style.gridColumn = `${first - start + 2} / span ${width}`;
  box.title = `${field.name}: ${field.text}`;
  box.dataset.field = field.name;
  if (digits !== undefined) {
    const piece = readBits(digits, first, width);
    const text = width === field.width ? valueText(field, piece) : '0x' + piece.toString(16).padStart(width / 4, '0');
    box.append(element('b', '', text.length > LETTERS_PER_BIT * width ? numberText(piece) : text));
    box.title = `${field.name} = ${valueText(field, field.value).slice(0, 64)}\n${field.text}`;
  }
  box.classList.toggle('set', digits === undefined || field.value !== 0n);
  box.classList.toggle('changed', field.changed === true);
  return box;
}

/** The PRM's picture, 32 bits to a row. With digits it shows values, and folds runs of dwords that are 0. */
function drawBits(fields, digits) {
  const rows = new Map();
  for (const field of fields) {
    const first = field.offset >> 5;
    const last = (endOf(field) - 1) >> 5;
    const overlaps = other => other.offset < endOf(field) && field.offset < endOf(other);
    if ([first, last].some(dword => rows.get(dword)?.some(overlaps))) continue; // of alternatives, the first is drawn
    const step = digits === undefined ? Math.max(1, last - first) : 1;
    for (let dword = first; dword <= last; dword += step) rows.set(dword, [...rows.get(dword) ?? [], field]);
  }
  const scale = Array.from({length: 32}, (unused, i) => element('span', '', `${31 - i}`));
  const picture = element('div', 'bits', element('div', 'word scale', element('span', ''), ...scale));
  const isDull = dword => digits !== undefined && digits.length > 32 && /^0*$/.test(digits.substr(8 * dword, 8))
      && !rows.get(dword).some(field => field.changed || field.name === 'owner');
  let next = 0;
  for (const dword of [...rows.keys()].sort((a, b) => a - b).filter(dword => !isDull(dword))) {
    if (dword > next) {
      const reach = dword - next > 1 ? `\u2026 to ${offsetText(4 * dword - 1)}` : '';
      picture.append(element('div', 'word', element('span', 'offset', offsetText(4 * next)), element('div', 'box reserved', reach)));
    }
    picture.append(element('div', 'word', element('span', 'offset', offsetText(4 * dword)), element('div', 'box reserved'),
        ...rows.get(dword).map(field => drawBox(field, 32 * dword, digits))));
    next = dword + 1;
  }
  return next === 0 ? element('p', 'faint', digits === undefined ? 'It has no fields.' : 'All fields are 0.') : picture;
}

function tableOf(className, headings, rows) {
  return element('table', className, element('tr', '', ...headings.map(heading => element('th', '', heading))), ...rows);
}

function fieldRow(field, ...cells) {
  const place = [offsetText(4 * (field.offset >> 5)), bitsText(field), labelOf(field)];
  return element('tr', field.changed ? 'changed' : '', ...place.map(text => element('td', '', text)), ...cells);
}

/** @param other what stands before the value that a field is compared with */
function drawValues(fields, other = 'was') {
  return tableOf('fields values', ['offset', 'bits', 'field', 'value', 'meaning'], fields.map(field => {
    const was = field.changed ? ` (${other} ${valueText(field, field.old)})` : '';
    const meaning = [field.text, namedValue(field, field.value)?.[1] ?? ''].join(' ');
    return fieldRow(field, element('td', 'value', valueText(field, field.value) + was), element('td', '', meaning));
  }));
}

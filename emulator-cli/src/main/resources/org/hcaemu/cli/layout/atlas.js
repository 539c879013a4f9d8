// The atlas. Its box reads the dumps of one process; hcaemu decode also takes interleaved logs, frames and captures.

const MOST_STRUCTURES = 64;
const MOST_CHARACTERS = 1 << 20;
const layouts = Object.values(data.layouts);
const chosen = () => layouts.find(layout => layout.name === location.hash.slice(1)) ?? data.layouts[data.first];
const linkTo = name => Object.assign(element('a', '', name), {href: '#' + name});
const plain = text => text.toLowerCase().replace(/[-_ ]/g, '');

function drawIndex() {
  const word = plain(byId('search').value);
  const nodes = [];
  let topic;
  for (const layout of layouts) {
    const byName = plain(`${layout.name}/${layout.linux ?? ''}`).includes(word);
    const field = layout.fields.find(each => plain(each.name).includes(word));
    if (!byName && !field) continue;
    if (layout.topic !== topic) nodes.push(element('h2', '', topic = layout.topic));
    const link = linkTo(layout.name);
    link.append(element('small', '', byName ? '' : '.' + field.name));
    link.ariaCurrent = layout === chosen();
    nodes.push(link);
  }
  byId('index').replaceChildren(...nodes);
}

function drawEnumeration(name) {
  return [element('h4', '', name), tableOf(['value', 'name', 'meaning'], Object.entries(data.enumerations[name]).map(
      ([number, words]) => element('tr', '', ...[hex(BigInt(number)), ...words].map(text => element('td', '', text)))))];
}

function drawLayout() {
  const layout = chosen();
  const linux = layout.linux && layout.linux !== layout.name ? `, ${layout.linux} in Linux` : '';
  const meaning = field => element('td', '', field.text + ' ', field.nested ? linkTo(field.nested) : field.values && `Values: ${field.values}.`);
  document.title = `${layout.name} \u00b7 hcaemu atlas`;
  byId('layout').replaceChildren(
      element('h3', '', layout.name + ' ', element('small', '', `${layout.size} bytes${linux}`)),
      element('p', '', layout.text),
      drawBits(layout.fields),
      tableOf(['offset', 'bits', 'field', 'meaning'], layout.fields.map(field => fieldRow(field, meaning(field)))),
      ...[...new Set(layout.fields.map(field => field.values).filter(Boolean))].flatMap(drawEnumeration));
}

/** A line's hex: its runs of words of one width, less times, offsets and the numbers in sentences. */
function digitsOfLine(line) {
  const text = line.replace(/\[\s*\d+\.\d+\]|\d\d?:\d\d:\d\d\S*|\w+:/g, '|').replace(/0x|[,;]/g, ' ');
  const bare = !/[g-z]/.test(text);
  const words = '(?:\\w\\w +){2,}\\w\\w|(?:\\w{4} +){1,}\\w{4}(?: \\w\\w)?|(?:\\w{8} +)*\\w{8}|(?:\\w{16} +)*(?:\\w\\w){8,}';
  const runs = text.replace(/^\W*[0-9a-f]{4,8} {2,}(?=\w+ \w)/, '').match(
      new RegExp(`(?<![\\w.])(?:${words.replaceAll('\\w', '[0-9a-f]')})(?![\\w.])`, 'g')) ?? [];
  return runs.map(run => run.replace(/ /g, '')).filter(run => bare || run.length >= 32).join('');
}

const swapDwords = digits => digits.replace(/(..)(..)(..)(..)/g, '$4$3$2$1');

function valuesOf(name, digits) {
  const fields = readFields(data.layouts[name], digits.slice(0, 2 * data.layouts[name].size));
  return Object.fromEntries(fields.map(field => [field.name, {number: field.value, name: namedValue(field, field.value)}]));
}

/** The layout that the start of these digits has the shape of, if any. */
function recognise(digits) {
  const cqe = valuesOf('error_cqe', digits);
  if (['REQ_ERR', 'RESP_ERR'].includes(cqe.opcode?.name?.[0]) && cqe.syndrome.name) return 'error_cqe';
  const entry = valuesOf('command_entry', digits);
  if (digits.startsWith('07000000') && entry.input_length?.number >= 8 && entry.input_length.number < 1 << 24) return 'command_entry';
  const wqe = valuesOf('control_segment', digits);
  return wqe.imm && wqe.opcode.name && wqe.opcode.number && !wqe.opmod.number && wqe.ds.number && wqe.qpn.number ? 'control_segment' : undefined;
}

function explainError(digits) {
  const cqe = valuesOf('error_cqe', digits);
  const general = `syndrome ${hex(cqe.syndrome.number)}`;
  const vendor = `${general} vendor ${hex(cqe.vendor_err_synd.number)}`;
  const side = cqe.opcode.name?.[0] === 'REQ_ERR' ? `opcode ${hex(cqe.s_wqe_opcode.number)}` : 'receive';
  const advice = [`${vendor} hardware ${hex(cqe.hw_error_syndrome.number)}`, vendor, general, `${general} ${side}`]
      .flatMap(subject => data.advice[subject] ?? []);
  const list = (heading, items) => items.length ? [element('h4', '', heading), element('ul', '', ...items.map(item => element('li', '', item)))] : [];
  return [element('p', '', element('b', '', (cqe.syndrome.name ?? []).join(': ')), ' ', advice.flatMap(each => each.says).join(' ')),
    ...list('Likely causes', advice.flatMap(each => each.causes)), ...list('What to check', advice.flatMap(each => each.checks))];
}

/** Decodes the structure that starts the digits, and returns how many of them belong to it. */
function decodeNext(rest, nodes) {
  const automatic = byId('recognise').checked;
  const swapped = automatic && !recognise(rest) && recognise(swapDwords(rest)) !== undefined;
  const digits = swapped ? swapDwords(rest) : rest;
  const found = automatic ? recognise(digits) : undefined;
  const layout = data.layouts[found] ?? chosen();
  const length = leavesOf(layout, 8 * layout.size + 4096).some(leaf => endOf(leaf) > 8 * layout.size) ? digits.length : 2 * layout.size;
  if (digits.length < 2 * layout.size) {
    nodes.push(element('p', 'bad', `As ${layout.name}, the dump is cut off: ${layout.size - digits.length / 2} bytes are missing.`));
    return digits.length;
  }
  const own = digits.slice(0, length);
  const fields = readFields(layout, own);
  nodes.push(element('h3', '', linkTo(layout.name), ' ', element('small', '', swapped ? 'Its dwords were byte-swapped.' : '')),
      ...layout.name === 'error_cqe' ? explainError(own) : [], drawBits(fields, own), drawValues(fields));
  const wqebbs = found === 'control_segment' ? Math.ceil(Number(valuesOf(found, own).ds.number) / 4) : 0;
  return wqebbs ? 128 * wqebbs : length;
}

function decode() {
  const text = byId('paste').value.toLowerCase();
  if (text.length > MOST_CHARACTERS) {
    byId('decoded').replaceChildren(element('p', 'bad', 'This box takes 1 MiB; hcaemu decode takes logs of any size.'));
    return;
  }
  let rest = text.split('\n').map(digitsOfLine).join('');
  const nodes = text.trim() && !rest ? [element('p', 'bad', 'This box finds no rows of hex here; hcaemu decode reads more forms.')] : [];
  for (let count = 0; rest && count < MOST_STRUCTURES; count++) rest = rest.slice(decodeNext(rest, nodes));
  if (rest) nodes.push(element('p', 'faint', `These are the first ${MOST_STRUCTURES}; hcaemu decode shows all.`));
  byId('decoded').replaceChildren(...nodes);
}

function draw() {
  drawIndex();
  drawLayout();
  decode();
}

byId('search').oninput = drawIndex;
byId('search').onkeydown = key => {
  if (key.key === 'Enter') byId('index').querySelector('a')?.click();
};
byId('paste').oninput = byId('recognise').onchange = decode;
byId('theme').onclick = toggleTheme;
document.onkeydown = key => {
  if (key.key === '/' && !key.target.matches('textarea, [type=search]')) {
    key.preventDefault();
    byId('search').focus();
  }
};
window.onhashchange = draw;
draw();

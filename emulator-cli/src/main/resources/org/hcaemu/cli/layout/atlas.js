// The atlas. Its address is #layout or #layout.field. Its box recognises nothing: that is the work of hcaemu decode.

const MOST_CHARACTERS = 1 << 16;
const layouts = Object.values(data.layouts);
const plain = text => text.toLowerCase().replace(/[-_ ]/g, '');
const linkTo = (target, ...children) => Object.assign(element('a', '', ...children), {href: '#' + target});
const addressed = () => location.hash.slice(1).split('.');
const chosen = () => layouts.find(layout => layout.name === addressed()[0]) ?? data.layouts[data.first];

// The index, which finds what hcaemu layout finds.

function mentions(field, word) {
  const names = field.values ? [field.values, ...Object.values(data.enumerations[field.values]).map(value => value[0])] : [];
  return plain(field.name).includes(word) || names.some(name => plain(name) === word);
}

/** The layouts of exactly this name, and then the others that have the word, each with the field that has it. */
function search(query) {
  const bare = plain(query.trim().replace(/^(struct +)?(mlx5_(ifc_)?)?(.*?)(_bits)?$/i, '$4'));
  const exact = new Map(data.names).get(bare) ?? [];
  const word = plain(query);
  const others = layouts.filter(layout => !exact.includes(layout.name)).flatMap(layout => {
    if (layout.topic === word || plain(`${layout.name}/${layout.linux ?? ''}`).includes(word)) return [{layout, heading: layout.topic}];
    const fields = layout.fields.filter(field => mentions(field, word));
    const field = fields.find(each => plain(each.name) === word) ?? fields[0];
    return field ? [{layout, field, heading: layout.topic}] : [];
  });
  return [...exact.map(name => ({layout: data.layouts[name], heading: 'by this name'})), ...others];
}

function drawIndex() {
  const query = byId('search').value;
  const nodes = search(query).flatMap(({layout, field, heading}, i, all) => [
    ...heading === all[i - 1]?.heading ? [] : [element('h2', '', heading)],
    linkTo(layout.name + (field ? '.' + field.name : ''), layout.name, element('small', '', field ? '.' + field.name : ''))]);
  byId('index').replaceChildren(...nodes.length ? nodes : [element('p', 'faint', `No layout, field or value is called "${query}".`)]);
  markIndex();
}

function markIndex() {
  for (const link of byId('index').querySelectorAll('a')) link.ariaCurrent = link.firstChild.textContent === chosen().name;
}

// The layout on show.

function drawEnumeration(name) {
  return [element('h4', '', name), tableOf('names', ['value', 'name', 'meaning'], Object.entries(data.enumerations[name]).map(
      ([number, words]) => element('tr', '', ...[hex(BigInt(number)), ...words].map(text => element('td', '', text)))))];
}

function drawField(field) {
  const more = field.nested ? linkTo(field.nested, field.nested) : field.values && `Values: ${field.values}.`;
  const row = fieldRow(field, element('td', '', field.text + ' ', more));
  row.ariaCurrent = field.name === addressed()[1];
  return row;
}

function drawLayout() {
  const layout = chosen();
  const linux = layout.linux && layout.linux !== layout.name ? `, ${layout.linux} in Linux` : '';
  document.title = `${layout.name} \u00b7 hcaemu atlas`;
  byId('layout').replaceChildren(
      element('h3', '', layout.name + ' ', element('small', '', `${layout.size} bytes${linux}`)),
      element('p', '', layout.text),
      drawBits(layout.fields),
      tableOf('fields', ['offset', 'bits', 'field', 'meaning'], layout.fields.map(drawField)),
      ...[...new Set(layout.fields.map(field => field.values).filter(Boolean))].flatMap(drawEnumeration));
}

/** Shows what the address names. The focus stays where it is, unless that was in the layout that has gone. */
function show() {
  const focused = byId('layout').contains(document.activeElement);
  drawLayout();
  markIndex();
  if (focused) byId('layout').focus({preventScroll: true});
  if (location.hash) (byId('layout').querySelector('tr[aria-current=true]') ?? byId('layout')).scrollIntoView();
}

function go(hash) {
  if (hash !== location.hash) history.pushState(null, '', hash);
  show();
}

// The box.

function refusal(reason) {
  return [element('p', 'bad', reason + ' Save the text to a file and run ', element('code', '', 'hcaemu decode FILE'),
      ', which recognises and explains logs and dumps of any kind.')];
}

function overlay(text, layout) {
  if (text.length > MOST_CHARACTERS) return refusal("This box can't take more than 64 KiB.");
  const words = text.toLowerCase().split(/[\s,]+/).filter(Boolean).map(word => word.replace(/^0x/, ''));
  if (words.length === 0) return [];
  if (!words.every(word => /^[0-9a-f]+$/.test(word) && word.length % 2 === 0 && word.length === words[0].length)) {
    return refusal("This box can't read that: it takes only hex words of one width, without offsets or other text.");
  }
  const digits = words.join('');
  const bytes = digits.length / 2;
  if (!layout) return refusal(`This box can't tell what these ${bytes} bytes are. If you know, choose their layout.`);
  const openEnded = leavesOf(layout, 8 * layout.size + 4096).some(leaf => endOf(leaf) > 8 * layout.size);
  if (bytes < layout.size || (bytes > layout.size && !openEnded)) {
    return refusal(`This box can't read ${bytes} bytes as ${layout.name}, which has ${layout.size}.`);
  }
  const fields = readFields(layout, digits);
  return [
    element('p', 'faint', 'These are the bytes in the order written, read as ', linkTo(layout.name, layout.name),
        '. Whether they are one, and what they mean, ', element('code', '', 'hcaemu decode'), ' can tell.'),
    drawBits(fields, digits), drawValues(fields)];
}

function drawPasted() {
  byId('decoded').replaceChildren(...overlay(byId('paste').value, data.layouts[byId('as').value]));
}

byId('as').append(...layouts.map(layout => layout.name).sort().map(name => element('option', '', name)));
byId('paste').oninput = byId('as').onchange = drawPasted;
byId('search').oninput = drawIndex;
byId('search').onkeydown = key => {
  const first = byId('index').querySelector('a');
  if (key.key === 'Enter' && first) go(first.hash);
};
byId('theme').onclick = toggleTheme;
document.onclick = click => {
  const box = click.target.closest('#layout .box.field');
  const hash = box ? `#${chosen().name}.${box.dataset.field}` : click.target.closest('a')?.hash;
  if (!hash || click.ctrlKey || click.metaKey || click.shiftKey) return;
  click.preventDefault();
  go(hash);
};
document.onkeydown = key => {
  if (key.key === '/' && !key.target.matches('textarea, [type=search]')) {
    key.preventDefault();
    byId('search').focus();
    byId('search').select();
  }
};
window.onhashchange = show;
drawIndex();
show();

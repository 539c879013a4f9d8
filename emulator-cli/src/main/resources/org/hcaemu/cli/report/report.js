// The run report. Only the rows in view exist, and a ring's state is found by binary search, so that size costs little.

const ROW = 22;
const TIME_COLUMN = 92;
const SLOTS_SHOWN = 16;
const RINGS_SHOWN = 12;
const LOOK_BACK = 5000;
const ADDRESS_PAUSE = 100; // browsers ignore a page that rewrites its address much more often, in milliseconds
const RING_TITLES = {send: ' send', receive: ' receive'};
const RING_TOPICS = {cq: 'cqe', eq: 'interrupt'};

const rings = data.rings.map(ring => ({...ring, changes: []}));
const events = data.events.map(([time, source, topic, severity, summary, sent, again, parts, changes], index) => {
  let queue;
  for (const [ring, fate, producer, consumer, slot, span, mark] of changes) {
    rings[ring].changes.push({index, fate, producer, consumer, slot, span, mark});
    if (fate === 'failed') rings[ring].failedAt ??= index;
    if (slot >= 0) queue = ring;
  }
  return {index, time, source, topic, severity, summary, sent: sent - data.dropped, again, parts, queue};
});
const hosts = [...new Set(events.filter(event => event.topic !== 'service').map(event => event.source))];
const hiddenTopics = new Set();
const scroller = byId('scroller');
let shown = events;
let current = 0;
let fieldsOpen = false;

/** The place of the last item whose index is at most this one, or -1. */
function placeOf(items, index) {
  let low = -1;
  for (let high = items.length - 1; low < high;) {
    const middle = (low + high + 1) >> 1;
    if (items[middle].index <= index) low = middle; else high = middle - 1;
  }
  return low;
}

const timeText = nanos => (nanos / 1000).toFixed(3) + ' \u00b5s';
const linkTo = index => '#e' + (index + data.dropped);

// The sequence diagram: each host has a lifeline for its driver and one for its adapter.

let laneWidth = 0;

function laneOf(source, adapter) {
  const host = hosts.indexOf(source);
  const mirrored = hosts.length === 2 && host === 1; // two adapters face each other
  return TIME_COLUMN + laneWidth * (2 * host + (adapter === mirrored ? 0.5 : 1.5));
}

/** Lanes widen for their hosts' names. Where that would leave too little for the events, the names stand upright. */
function drawLanes() {
  const lanes = byId('lanes');
  lanes.replaceChildren(...hosts.map(host => {
    const roles = [element('span', '', 'driver'), element('span', '', 'adapter')];
    return element('div', '', element('b', '', host), ...hosts.length === 2 && host === hosts[1] ? roles.reverse() : roles);
  }));
  const ruler = document.createElement('canvas').getContext('2d');
  ruler.font = `bold 13px ${getComputedStyle(lanes).fontFamily}`;
  const needed = Math.max(0, ...hosts.map(host => ruler.measureText(host).width)) / 2 + 5;
  const share = scroller.clientWidth / (2 * Math.max(1, hosts.length));
  const crowded = needed > 0.45 * share;
  laneWidth = Math.max(Math.min(54, 0.36 * share), crowded ? 11 : needed);
  lanes.classList.toggle('crowded', crowded);
  lanes.classList.toggle('narrow', laneWidth < 44);
  lanes.style.setProperty('--lane', laneWidth + 'px');
  scroller.style.setProperty('--gutter', 2 * hosts.length * laneWidth + 6 + 'px');
}

function stroke(className, outline) {
  const path = document.createElementNS(byId('arrows').namespaceURI, 'path');
  path.setAttribute('class', className);
  path.setAttribute('d', outline);
  return path;
}

function arrow(fromX, fromY, x, y) {
  const angle = Math.atan2(y - fromY, x - fromX);
  const barb = turn => `${x - 7 * Math.cos(angle + turn)} ${y - 7 * Math.sin(angle + turn)}`;
  return `M${fromX} ${fromY}L${x} ${y}M${x} ${y}L${barb(0.4)}L${barb(-0.4)}z`;
}

function outlineOf(event, place, first) {
  const middle = at => (at - first + 0.5) * ROW;
  const y = middle(place);
  const [driver, adapter] = [laneOf(event.source, false), laneOf(event.source, true)];
  const dot = x => `M${x - 2.5} ${y}a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0 -5 0`;
  if (event.sent >= 0) { // an arrow from far above starts at the top, or it would lie on the lifeline
    return arrow(laneOf(events[event.sent].source, true), Math.max(-ROW, middle(placeOf(shown, event.sent))), adapter, y);
  }
  switch (event.topic) {
    case 'command': case 'doorbell': case 'wqe': return arrow(driver, y, adapter, y);
    case 'cqe': case 'interrupt': return arrow(adapter, y, driver, y);
    case 'service': case 'misuse': return dot(driver);
    default: return dot(adapter);
  }
}

const classesOf = event => `${event.topic} ${event.severity} ${event.again ? 'again' : ''}`;

function drawRow(event) {
  const [word, rest] = event.summary.match(/^(\S*)([^\n]*)/).slice(1);
  const row = element('div', `row ${classesOf(event)} ${event.source ? '' : 'step'}`, element('time', '', timeText(event.time)),
      element('span', '', element('i', '', word), rest));
  row.id = 'row' + event.index;
  row.role = 'option';
  row.ariaSelected = event.index === current;
  row.title = `${event.source}: ${event.summary}`;
  row.onmousedown = () => select(event.index);
  return row;
}

function drawSequence() {
  const first = Math.floor(scroller.scrollTop / ROW);
  const inView = shown.slice(first, first + Math.ceil(scroller.clientHeight / ROW) + 1);
  const height = inView.length * ROW;
  const lifelines = hosts.flatMap(host => [false, true].map(adapter => `M${laneOf(host, adapter)} 0v${height}`));
  byId('rows').replaceChildren(...inView.map(drawRow));
  byId('arrows').replaceChildren(stroke('lifeline', lifelines.join('')), ...inView.flatMap((event, i) =>
    hosts.includes(event.source) ? [stroke(classesOf(event), outlineOf(event, first + i, first))] : []));
  byId('rows').style.top = byId('arrows').style.top = first * ROW + 'px';
  byId('arrows').style.height = height + 'px';
}

// The rings, as they were just after the current event.

/** The latest change that wrote each slot. */
function writersOf(ring, place) {
  const writers = new Map();
  for (let i = place; i >= Math.max(0, place - LOOK_BACK) && writers.size < ring.entries; i--) {
    const change = ring.changes[i];
    for (let part = 0; part < change.span; part++) {
      const slot = (change.slot + part) % ring.entries;
      if (!writers.has(slot)) writers.set(slot, {...change, part});
    }
  }
  return writers;
}

function drawSlot(ring, state, slot, writer) {
  const hasOwner = ring.kind in RING_TOPICS;
  const waiting = (state.producer - state.consumer) & (hasOwner ? 0xffffff : 0xffff);
  const entry = element(writer ? 'a' : 'span', 'entry', writer ? (writer.part ? '\u00b7' : `${writer.mark}`) : '');
  entry.classList.toggle('pending', ((slot - state.consumer) & (ring.entries - 1)) < waiting);
  entry.classList.toggle('now', writer?.index === current);
  entry.title = `entry ${slot}` + (writer ? ': ' + events[writer.index].summary : '');
  if (writer) Object.assign(entry, {href: linkTo(writer.index), tabIndex: -1});
  const points = counter => counter % ring.entries === slot;
  return element('div', 'slot', entry, element('span', 'pointer', (points(state.consumer) ? 'C' : '') + (points(state.producer) ? 'P' : '')));
}

function drawRing({ring, place, state}) {
  const writers = writersOf(ring, place);
  const count = Math.min(ring.entries, SLOTS_SHOWN);
  const latest = writers.keys().next().value ?? 0;
  const first = latest - latest % count;
  const part = count < ring.entries ? ` \u00b7 ${first}\u2013${first + count - 1} of ${ring.entries}` : '';
  const title = element('p', '', element('b', '', `${ring.source} ${ring.name}${RING_TITLES[ring.kind] ?? ''} `),
      element('span', 'faint', `P ${state.producer}, C ${state.consumer}${part}`), element('b', 'bad', ring.failedAt <= current ? ' failed' : ''));
  const slots = Array.from({length: count}, (unused, i) => drawSlot(ring, state, first + i, writers.get(first + i)));
  const digits = Math.max(...slots.map(slot => slot.firstChild.textContent.length));
  const picture = element('div', `ring ${RING_TOPICS[ring.kind] ?? 'wqe'} ${state.index === current ? 'touched' : ''}`,
      title, element('div', 'slots', ...slots));
  picture.style.setProperty('--digits', digits);
  if (hosts.length === 2) picture.style.gridColumn = hosts.indexOf(ring.source) + 1;
  return picture;
}

function drawRings() {
  const live = rings.flatMap((ring, order) => {
    const place = placeOf(ring.changes, current);
    const state = ring.changes[place];
    const everUsed = ring.changes.some(change => change.slot >= 0 || change.producer > 0);
    return state && state.fate !== 'released' && everUsed ? [{ring, order, place, state}] : [];
  });
  const isEq = item => item.ring.kind === 'eq';
  const latest = live.sort((a, b) => b.state.index - a.state.index).slice(0, RINGS_SHOWN);
  latest.sort((a, b) => isEq(a) - isEq(b) || hosts.indexOf(a.ring.source) - hosts.indexOf(b.ring.source) || a.order - b.order);
  const note = live.length > RINGS_SHOWN ? `The ${RINGS_SHOWN} rings used last, of ${live.length}. ` : '';
  const legend = 'P producer, C consumer; filled entries wait for the consumer. CQs and EQs show owner bits, others WQE counters.';
  byId('rings').replaceChildren(...latest.map(drawRing), element('span', 'faint legend', live.length ? note + legend : 'No ring is in use.'));
  byId('rings').querySelector('.touched')?.scrollIntoView({block: 'nearest'});
}

// The current event's structures, each compared with its other form or with the last of its kind from the same queue.

function counterpartOf(event, position) {
  const [name, , form] = event.parts[position];
  const occurrence = event.parts.slice(0, position).filter(part => part[0] === name && part[2] === form).length;
  if (form) {
    const part = event.parts.filter(each => each[0] === name && each[2] !== form)[occurrence];
    return part && {digits: part[1], form: part[2]};
  }
  for (let i = event.index - 1; i >= Math.max(0, event.index - LOOK_BACK); i--) {
    const other = events[i];
    const alike = other.source === event.source && other.topic === event.topic && other.queue === event.queue
        && (other.sent >= 0) === (event.sent >= 0) && !isFinding(event);
    const part = alike ? other.parts.filter(each => each[0] === name)[occurrence] : undefined;
    if (part) return {index: i, digits: part[1]};
  }
  return undefined;
}

function drawPart(event, position) {
  const [name, digits, form] = event.parts[position];
  const other = counterpartOf(event, position);
  const fields = readFields(data.layouts[name], digits, other?.digits);
  const heading = element('h3', '', name + ' ', element('small', '', data.layouts[name].text + ' '));
  if (fields.some(field => field.changed)) {
    const target = form ? `the WQE ${other.form}` : Object.assign(element('a', '', 'the one before'), {href: linkTo(other.index)});
    heading.lastChild.append('Marked fields differ from ', target, '.');
  } else if (form && !other) {
    heading.lastChild.append(element('span', 'bad', 'The other form has no such segment.'));
  }
  const table = element('details', '', element('summary', '', 'Fields'));
  table.ontoggle = () => {
    if (table.open && table.children.length === 1) table.append(drawValues(fields, form && `${other?.form}:`));
  };
  table.open = fieldsOpen;
  const label = form && form !== event.parts[position - 1]?.[2] ? [element('h4', 'form', `The WQE ${form}`)] : [];
  return element('div', '', ...label, heading, drawBits(fields, digits), table);
}

function drawDetail(event) {
  byId('detail').replaceChildren(
      element('h2', '', [event.topic, event.source].filter(Boolean).join(' \u00b7 ')),
      element('p', `summary ${event.topic} ${event.severity}`, event.summary),
      ...event.parts.map((part, position) => drawPart(event, position)));
}

// The address names the current event. A step changes it, and a jump leaves the old one for Back.

let addressTimer;
let addressTime = -Infinity;

function writeAddress() {
  clearTimeout(addressTimer);
  if (location.hash === linkTo(current)) return;
  addressTime = performance.now();
  history.replaceState(null, '', linkTo(current));
}

function updateAddress() {
  clearTimeout(addressTimer);
  const wait = addressTime + ADDRESS_PAUSE - performance.now();
  if (wait > 0) addressTimer = setTimeout(writeAddress, wait); else writeAddress();
}

function jump(index) {
  if (!events[index]) return;
  writeAddress();
  if (index !== current) history.pushState(null, '', linkTo(index));
  reveal(index);
}

// Moving through the run.

function select(index, centre = false) {
  if (!events[index]) return;
  current = index;
  const place = Math.max(0, placeOf(shown, index));
  const top = place * ROW;
  const outOfView = top < scroller.scrollTop || top + ROW > scroller.scrollTop + scroller.clientHeight;
  if (outOfView && centre) scroller.scrollTop = top - scroller.clientHeight / 2;
  else if (outOfView) scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, top + ROW - scroller.clientHeight));
  scroller.setAttribute('aria-activedescendant', 'row' + index);
  byId('scrubber').value = place;
  byId('position').textContent = `event ${index + data.dropped + 1} of ${events.length + data.dropped}`;
  updateAddress();
  drawSequence();
  drawRings();
  drawDetail(events[index]);
}

function step(by) {
  const place = Math.max(0, Math.min(shown.length - 1, placeOf(shown, current) + by));
  select(shown[place]?.index);
}

function seek(backwards, wanted) {
  const found = events.filter(wanted);
  const place = backwards ? placeOf(found, current - 1) : (placeOf(found, current) + 1) % found.length;
  jump(found.at(place)?.index);
}

/** Selects an event, and lifts the filters if they hide it. */
function reveal(index) {
  if (events[index] && shown[placeOf(shown, index)]?.index !== index) {
    hiddenTopics.clear();
    byId('search').value = '';
    filter();
  }
  select(index, true);
}

/** A number matches only as a whole, and where the word before it labels a number, only that one: "psn 26". */
function matcherOf(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const isNumber = word => /^(0x[0-9a-f]+|\d+)$/.test(word);
  const sourceOf = word => (/^\d/.test(word) ? '(?<![0-9a-z])' : '') + word.replace(/\W/g, '\\$&')
      + (/(\d|0x[0-9a-f]+)$/.test(word) ? '(?![0-9a-fx])' : '');
  const tests = words.map((word, i) => {
    const anywhere = new RegExp(sourceOf(word));
    if (i === 0 || !isNumber(word) || isNumber(words[i - 1])) return text => anywhere.test(text);
    const [labels, labelled] = ['\\d', sourceOf(word)].map(number => new RegExp(`${sourceOf(words[i - 1])}[ =:]+${number}`));
    return text => (labels.test(text) ? labelled : anywhere).test(text);
  });
  return event => {
    const text = tests.length ? `${event.source}, ${event.topic}, ${event.severity}, ${event.summary}`.toLowerCase() : '';
    return tests.every(test => test(text));
  };
}

function filter() {
  const query = byId('search').value.trim();
  const matches = matcherOf(query);
  shown = events.filter(event => !hiddenTopics.has(event.topic) && matches(event));
  for (const button of byId('topics').children) button.ariaPressed = !hiddenTopics.has(button.className);
  byId('nothing').hidden = shown.length > 0 || events.length === 0;
  byId('nothing').textContent = `No event matches${query && ` "${query}"`}${hiddenTopics.size ? ' among the topics on show' : ''}.`;
  byId('extent').style.height = shown.length * ROW + 'px';
  byId('scrubber').max = shown.length - 1;
  select(shown[Math.max(0, placeOf(shown, current))]?.index ?? current, true);
}

const isFinding = event => event.topic === 'misuse';
const isError = event => event.severity !== '';
const page = () => Math.floor(scroller.clientHeight / ROW);
const KEYS = {
  arrowdown: () => step(1), arrowright: () => step(1), j: () => step(1),
  arrowup: () => step(-1), arrowleft: () => step(-1), k: () => step(-1),
  pagedown: () => step(page()), pageup: () => step(-page()),
  home: () => step(-Infinity), end: () => step(Infinity),
  f: back => seek(back, isFinding), e: back => seek(back, isError),
  t: toggleTheme,
  '/': () => byId('search').focus(),
  enter: () => {
    fieldsOpen = !fieldsOpen;
    select(current);
  },
};

document.onkeydown = key => {
  if (key.target === byId('search')) {
    if (key.key === 'Enter') scroller.focus();
    return;
  }
  const activates = key.key === 'Enter' && key.target.matches('a, button, summary');
  const action = KEYS[key.key.toLowerCase()];
  if (action && !activates && !key.ctrlKey && !key.metaKey && !key.altKey) {
    key.preventDefault();
    action(key.shiftKey);
  }
};

const linked = address => /#e\d+$/.test(address) ? Number(address.replace(/.*#e/, '')) - data.dropped : undefined;

function drawFinding([number, source, summary]) {
  const text = `${source}: ${summary}`;
  return number < data.dropped
      ? element('p', '', text + ' (before the events on this page)')
      : Object.assign(element('a', '', text), {href: '#e' + number});
}

function drawFailure({place, cause}) {
  const step = events.findLast(event => event.source === '' && event.summary.startsWith('line '));
  const error = events.find(event => isError(event) && event !== events.at(-1));
  const link = (event, text) => event ? [Object.assign(element('a', '', text), {href: linkTo(event.index)})] : [];
  byId('failure').append(element('b', '', `The run failed${place && ' at ' + place}: `), cause,
      element('nav', '', ...link(place && step, 'Go to the step'), ...link(error, 'Go to the first error')));
  byId('failure').hidden = false;
}

function start() {
  byId('title').textContent = data.title;
  document.title = (data.failure ? 'Failed: ' : '') + data.title;
  if (data.failure) drawFailure(data.failure);
  byId('dropped').hidden = data.dropped === 0;
  byId('dropped').textContent = `The run had ${data.dropped + events.length} events. This page keeps the latest ${events.length}.`;
  byId('findings-panel').hidden = data.findings.length === 0;
  byId('findings').append(...data.findings.map(drawFinding));
  for (const topic of new Set(events.map(event => event.topic))) {
    byId('topics').append(Object.assign(element('button', topic, topic), {onclick: () => {
      if (!hiddenTopics.delete(topic)) hiddenTopics.add(topic);
      filter();
    }}));
  }
  byId('search').oninput = filter;
  byId('theme').onclick = toggleTheme;
  byId('back').onclick = () => step(-1);
  byId('forward').onclick = () => step(1);
  byId('scrubber').oninput = () => select(shown[byId('scrubber').value]?.index, true);
  scroller.onscroll = drawSequence;
  document.onclick = click => {
    const index = linked(click.target.href ?? '');
    if (index === undefined || click.ctrlKey || click.metaKey || click.shiftKey) return;
    click.preventDefault();
    jump(index);
  };
  window.onbeforeunload = () => void (events.length && writeAddress());
  window.onhashchange = () => reveal(linked(location.hash));
  window.onresize = () => {
    drawLanes();
    drawSequence();
  };
  const opening = data.failure?.place ? events.at(-1)
      : events.find(isFinding) ?? events.find(isError) ?? events.find(event => event.topic === 'cqe');
  current = events[linked(location.hash)]?.index ?? opening?.index ?? 0;
  byId('detail').textContent = 'The run had no events.';
  drawLanes();
  filter();
  scroller.focus();
}

start();

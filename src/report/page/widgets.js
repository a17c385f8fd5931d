// Elements. Text from a trace only ever becomes a text node.
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) made.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) made.setAttribute(name, value);
  }
  made.append(...children.flat(Infinity).filter(child => child != null && child !== false));
  return made;
}

const section = (title, ...children) => element('section', {}, element('h2', {}, title), children);
const controls = (...children) => element('div', {class: 'controls'}, children);
const pair = (...children) => element('div', {class: 'pair'}, children);
const note = text => element('p', {class: 'note'}, text);

function missing(table, otherwise = 'the trace does not record this') {
  return note(`No data: ${select('advice', {name: table})[0]?.text ?? otherwise}.`);
}

function selector(label, name, choices, chosen, describe = String) {
  const options = choices.map(value =>
    element('option', {value: String(value), selected: value === chosen}, describe(value)));
  const onchange = event => change({[name]: event.target.value});
  return element('label', {}, label, element('select', {id: name, onchange}, options));
}

function topInput(name) {
  const onchange = event => change({[name]: event.target.value});
  return element('label', {}, 'Top',
      element('input', {id: name, type: 'number', min: 1, max: 200, value: topSetting(name), onchange}));
}

// As `burstline show` rounds them.
function formatted(value, column = '') {
  if (value == null) return '-';
  if (typeof value !== 'number') return value;
  if (column.endsWith('_us')) return value.toFixed(2);
  if (Number.isInteger(value) || Math.abs(value) >= 1e4) return value.toFixed(0);
  return Math.abs(value) >= 0.1 ? value.toFixed(4) : String(Number(value.toPrecision(4)));
}

function describeTime(ns) {
  const [size, unit] = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']].find(([size]) => Math.abs(ns) >= size) ?? [1, 'ns'];
  return `${Number((ns / size).toPrecision(5))} ${unit}`;
}

function csvField(value) {
  if (typeof value !== 'string') return value ?? '';
  const safe = /^\s*[=+\-@]/.test(value) && Number.isNaN(Number(value)) ? `'${value}` : value;
  return /[",;\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function download(name, columns, rows) {
  const lines = [columns, ...rows.map(row => columns.map(column => row[column]))];
  const text = lines.map(line => line.map(csvField).join(',') + '\n').join('');
  const href = URL.createObjectURL(new Blob([text], {type: 'text/csv'}));
  element('a', {href, download: `${name}.csv`}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const MOST_ROWS_SHOWN = 500;

// Sorts by the heading that was clicked. `link` gives the address behind a row's first cell.
// Returns the element, the rows that it shows, and their order.
function table(name, all, {columns = Object.keys(all[0] ?? {}).filter(c => c !== 'run'), usual, top, link} = {}) {
  const setting = `${name}-sort`;
  const order = sorting(setting, columns, usual);
  const ordered = sorted(all, order).slice(0, top);
  const rows = ordered.slice(0, MOST_ROWS_SHOWN);
  const heading = column => {
    const current = column === order.column;
    const onclick = () => change({[setting]: current && !order.rising ? `+${column}` : column});
    return element('th', {scope: 'col', 'aria-sort': current && (order.rising ? 'ascending' : 'descending')},
        element('button', {id: `${name}-by-${column}`, onclick}, column));
  };
  const cell = (row, column, place) => {
    const text = formatted(row[column], column);
    const href = place === 0 && link?.(row);
    return element('td', {class: typeof row[column] === 'number' ? 'number' : text.length > 40 && 'long'},
        href ? element('a', {href}, text) : text);
  };
  const node = element('div', {},
      element('div', {class: 'scroll'}, element('table', {id: name},
          element('thead', {}, element('tr', {}, columns.map(heading))),
          element('tbody', {}, rows.map(row => element('tr', {}, columns.map((c, i) => cell(row, c, i))))))),
      controls(element('button', {id: `${name}-csv`, onclick: () => download(name, columns, ordered)}, 'Download CSV'),
          rows.length < all.length && element('span', {class: 'note'}, `${rows.length} of ${all.length} rows`)));
  return {node, rows, order};
}

const tableOr = (name, rows, otherwise, options) => rows.length ? table(name, rows, options).node : otherwise;

function extentNote() {
  const [kept] = select('extent');
  if (kept.ranks === kept.all_ranks && kept.iterations === kept.all_iterations) return null;
  return note(`To stay small, this page keeps the most telling ${kept.ranks} of ${kept.all_ranks} ranks ` +
      `and ${kept.iterations} of ${kept.all_iterations} iterations. \`burstline show\` has them all.`);
}

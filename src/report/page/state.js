// The tables, and the view's settings, which live in the address so that it can be bookmarked.
const tables = {};
let settings = new URLSearchParams();

async function loadTables() {
  const text = atob(document.getElementById('data').textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'));
  Object.assign(tables, await new Response(stream).json());
}

// The rows whose columns have the wanted values, as objects.
function select(name, wanted = {}) {
  const {columns, rows} = tables[name];
  const tests = Object.entries(wanted).map(([column, value]) => [columns.indexOf(column), value]);
  return rows.filter(row => tests.every(([place, value]) => row[place] === value))
      .map(row => Object.fromEntries(columns.map((column, place) => [column, row[place]])));
}

function distinct(name, column) {
  const place = tables[name].columns.indexOf(column);
  return [...new Set(tables[name].rows.map(row => row[place]))].sort((a, b) => a - b);
}

const summaryValue = key => select('summary', {key})[0]?.value;

// A setting that must be one of `choices`.
function choice(name, choices, usual = choices[0]) {
  const place = choices.map(String).indexOf(settings.get(name));
  return place < 0 ? usual : choices[place];
}

function topSetting(name) {
  const top = Math.round(Number(settings.get(name) ?? 10));
  return Math.min(Math.max(top || 10, 1), 200);
}

const address = values => '#' + new URLSearchParams(values);

function change(values) {
  location.hash = address({...Object.fromEntries(settings), ...values});
}

// A sort setting is a column's name, descending, or ascending with a plus before it.
function sorting(name, columns, usual) {
  const text = settings.get(name) ?? '';
  const column = text.replace(/^\+/, '');
  return columns.includes(column) ? {column, rising: text !== column} : {column: usual, rising: false};
}

// Unknowns come last either way.
function sorted(rows, {column, rising}) {
  if (!column) return rows;
  return [...rows].sort((left, right) => {
    const [a, b] = [left[column], right[column]];
    if (a == null || b == null) return (a == null) - (b == null);
    return (a < b ? -1 : a > b ? 1 : 0) * (rising ? 1 : -1);
  });
}

const detailAddress = (rank, iteration) => address({view: 'detail', rank, iteration});
